//go:build unix

package resident

import (
	"os"
	"strconv"
	"syscall"
)

const inheritedDescriptor = 3

// Inherited gives an engine what the client that started it has handed on.
func Inherited(value string) (listener Listener, socket string, err error) {
	return os.NewFile(inheritedDescriptor, value), value, nil
}

// start listens first and hands the socket on, so that no client has to poll for the engine, and only one is ever started.
func (e *Engine) start() error {
	listener, err := e.Listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	nothing, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer nothing.Close()
	withholdInherited()
	process, err := os.StartProcess(e.Program, []string{e.Program, "serve", "--" + InheritFlag, e.Socket}, &os.ProcAttr{
		Dir:   "/",
		Env:   e.environment(),
		Files: []*os.File{nothing, nothing, nothing, inheritedDescriptor: listener},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	if err == nil {
		go process.Wait() //nolint:errcheck // It only keeps a long-lived client free of zombies.
	}
	return err
}

// withholdInherited keeps the host's pipes from the engine: a host that reads one to its end would wait for ever.
func withholdInherited() {
	open, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		open, _ = os.ReadDir("/dev/fd")
	}
	for _, entry := range open {
		if descriptor, _ := strconv.Atoi(entry.Name()); descriptor > syscall.Stderr {
			syscall.CloseOnExec(descriptor)
		}
	}
}
