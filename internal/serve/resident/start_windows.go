package resident

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Inherited gives an engine what the client that started it has handed on.
func Inherited(value string) (listener Listener, socket string, err error) {
	parts := strings.Split(value, "|")
	handle, err := strconv.ParseUint(parts[0], 10, 32)
	if err != nil || len(parts) != 3 {
		return Listener{}, "", errors.New("--" + InheritFlag + " is for skillgate-hook alone")
	}
	syscall.CloseOnExec(syscall.Handle(handle))
	return Listener{syscall.Handle(handle), parts[1]}, parts[2], nil
}

// start listens first and hands the pipe on, so that only one engine is ever started. The engine gets none of the host's handles.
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
	err = syscall.SetHandleInformation(listener.Handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT)
	if err != nil {
		return err
	}
	// With a console that has no window, unlike with none at all, the git that the engine runs opens none either.
	const noWindow = 0x08000000
	handed := strconv.FormatUint(uint64(listener.Handle), 10) + "|" + listener.Name + "|" + e.Socket
	process, err := os.StartProcess(e.Program, []string{e.Program, "serve", "--" + InheritFlag, handed}, &os.ProcAttr{
		// No other folder will do: one that a process is in cannot be removed.
		Dir:   filepath.VolumeName(e.Program) + `\`,
		Env:   e.environment(),
		Files: []*os.File{nothing, nothing, nothing},
		Sys: &syscall.SysProcAttr{
			CreationFlags: noWindow | syscall.CREATE_NEW_PROCESS_GROUP, AdditionalInheritedHandles: []syscall.Handle{listener.Handle},
		},
	})
	if err != nil {
		return err
	}
	return process.Release()
}
