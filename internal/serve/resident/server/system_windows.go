package server

import (
	"errors"
	"net"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/skillgate-dev/skillgate/internal/serve/resident"
)

// IsAlive reports whether an engine's process runs.
func IsAlive(pid int) bool {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid)) //nolint:gosec // It came from this system.
	if err != nil {
		return false
	}
	defer windows.CloseHandle(process) //nolint:errcheck // It only frees a handle.
	state, _ := windows.WaitForSingleObject(process, 0)
	return state == uint32(windows.WAIT_TIMEOUT)
}

// pipeListener keeps one instance of the pipe waiting, so that the name is never free for another user to take.
type pipeListener struct {
	// waiting is held by Accept, and keeps Close from taking the pipe from under it.
	waiting sync.Mutex
	pipe    resident.Listener
	// connecting is the system's until a client has come.
	connecting windows.Overlapped
	closed     windows.Handle
}

func acceptOn(pipe resident.Listener) (*pipeListener, error) {
	connected, err := windows.CreateEvent(nil, 1, 0, nil)
	closed, closedErr := windows.CreateEvent(nil, 1, 0, nil)
	return &pipeListener{pipe: pipe, connecting: windows.Overlapped{HEvent: connected}, closed: closed}, errors.Join(err, closedErr)
}

func (l *pipeListener) Accept() (stream, error) {
	l.waiting.Lock()
	defer l.waiting.Unlock()
	if l.pipe.Handle == syscall.InvalidHandle {
		return nil, net.ErrClosed
	}
	if err := l.awaitClient(); err != nil {
		return nil, err
	}
	next, err := l.pipe.Another()
	if err != nil {
		return nil, err
	}
	connection := os.NewFile(uintptr(l.pipe.Handle), l.pipe.Name)
	l.pipe = next
	return connection, nil
}

func (l *pipeListener) awaitClient() error {
	pipe := windows.Handle(l.pipe.Handle)
	l.connecting = windows.Overlapped{HEvent: l.connecting.HEvent}
	err := windows.ConnectNamedPipe(pipe, &l.connecting)
	switch {
	case errors.Is(err, windows.ERROR_PIPE_CONNECTED), errors.Is(err, windows.ERROR_NO_DATA):
		return nil // The client came first, and may have left again.
	case !errors.Is(err, windows.ERROR_IO_PENDING):
		return err
	}
	first, err := windows.WaitForMultipleObjects([]windows.Handle{l.connecting.HEvent, l.closed}, false, windows.INFINITE)
	if err == nil && first == windows.WAIT_OBJECT_0 {
		return nil
	}
	_ = windows.CancelIoEx(pipe, &l.connecting) // It fails only if a client has just come.
	_, _ = windows.WaitForSingleObject(l.connecting.HEvent, windows.INFINITE)
	return errors.Join(err, net.ErrClosed)
}

// Close may be called again. The two events last as long as the process.
func (l *pipeListener) Close() error {
	if err := windows.SetEvent(l.closed); err != nil {
		return err
	}
	l.waiting.Lock()
	defer l.waiting.Unlock()
	pipe := l.pipe
	if pipe.Handle == syscall.InvalidHandle {
		return nil
	}
	l.pipe.Handle = syscall.InvalidHandle
	return pipe.Close()
}
