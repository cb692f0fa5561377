package resident

import (
	"bufio"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
)

const programName = "skillgate.exe"

// Each engine has a pipe of a new name, which the file at Socket holds. So a stuck engine can be replaced, as on Unix.
const pipePrefix = `\\.\pipe\skillgate-`

const (
	errSharing  syscall.Errno = 32
	errPipeBusy syscall.Errno = 231
)

var createNamedPipe = syscall.NewLazyDLL("kernel32.dll").NewProc("CreateNamedPipeW")

func socketPath(program string, variables settings.Variables) (string, error) {
	info, err := os.Stat(program)
	if err != nil {
		return "", err
	}
	own, err := ownAccount()
	// Another machine may share the state folder.
	machine, _ := syscall.ComputerName()
	name := placeName(info, variables, machine, own.sid, strconv.FormatBool(own.isElevated), strings.ToLower(program))
	return filepath.Join(variables.StateDir(), "run", name), err
}

// Listener is an instance of a pipe, which serves one client.
type Listener struct {
	Handle syscall.Handle
	Name   string
}

func newInstance(name string, isFirst bool) (Listener, error) {
	const duplex, firstInstance, rejectRemote, unlimited, bufferBytes = 3, 0x80000, 8, 255, 64 << 10
	attributes, err := privateAttributes()
	wide, nameErr := syscall.UTF16PtrFromString(name)
	if err != nil || nameErr != nil {
		return Listener{}, errors.Join(err, nameErr)
	}
	mode := uintptr(duplex | syscall.FILE_FLAG_OVERLAPPED)
	if isFirst {
		mode |= firstInstance
	}
	handle, _, err := createNamedPipe.Call(uintptr(unsafe.Pointer(wide)), mode, rejectRemote, unlimited, bufferBytes, bufferBytes, 0, uintptr(unsafe.Pointer(attributes)))
	if syscall.Handle(handle) == syscall.InvalidHandle {
		return Listener{}, &os.PathError{Op: "listen", Path: name, Err: err}
	}
	return Listener{syscall.Handle(handle), name}, nil
}

// Another makes the instance for the next client.
func (l Listener) Another() (Listener, error) { return newInstance(l.Name, false) }

// Close frees the instance.
func (l Listener) Close() error { return syscall.CloseHandle(l.Handle) }

// connection is a client's end of a pipe.
type connection struct{ *os.File }

func (c connection) Read(into []byte) (int, error) { return c.await(c.File.Read, into) }

func (c connection) await(transfer func([]byte) (int, error), data []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(patience)); err != nil {
		return 0, err
	}
	n, err := transfer(data)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return n, errSilent
	}
	return n, err
}

func open(name string, disposition, flags uint32) (syscall.Handle, error) {
	wide, err := syscall.UTF16PtrFromString(name)
	if err != nil {
		return syscall.InvalidHandle, err
	}
	return syscall.CreateFile(wide, syscall.GENERIC_READ|syscall.GENERIC_WRITE, 0, nil, disposition, flags, 0)
}

// retry repeats work while it fails for one reason, and a client's patience lasts.
func retry(reason syscall.Errno, work func() error) error {
	for giveUp := time.Now().Add(patience); ; time.Sleep(time.Millisecond) {
		err := work()
		if !errors.Is(err, reason) || time.Now().After(giveUp) {
			return err
		}
	}
}

// connect tries once. It gives errPipeBusy while the engine has no instance free.
func (e *Engine) connect() (connection, error) {
	suffix, err := os.ReadFile(e.Socket)
	_, syntaxErr := strconv.ParseUint(string(suffix), 36, 64)
	if err != nil || syntaxErr != nil {
		return connection{}, ErrNotRunning
	}
	// The other end may not act as this user.
	const anonymous = 0x100000
	name := pipePrefix + string(suffix)
	pipe, err := open(name, syscall.OPEN_EXISTING, syscall.FILE_FLAG_OVERLAPPED|anonymous)
	if errors.Is(err, errPipeBusy) {
		return connection{}, err
	}
	if err != nil {
		return connection{}, ErrNotRunning
	}
	if !isOwn(pipe) {
		return connection{}, errors.Join(ErrNotRunning, syscall.CloseHandle(pipe))
	}
	return connection{os.NewFile(uintptr(pipe), name)}, nil
}

// Ask is Call that starts no engine and tries once.
func (e *Engine) Ask(request Request) (Reply, error) {
	var c connection
	err := retry(errPipeBusy, func() (err error) {
		c, err = e.connect()
		return err
	})
	if errors.Is(err, errPipeBusy) {
		return Reply{}, errSilent
	}
	if err != nil {
		return Reply{}, err
	}
	defer c.Close()
	request.Variables = e.variables
	if _, err := c.await(c.Write, request.encode()); err != nil {
		return Reply{}, err
	}
	return readReply(bufio.NewReader(c))
}

// locked runs work while no other process changes the files in the same folder.
func locked(socket string, work func() error) error {
	var lock syscall.Handle
	err := retry(errSharing, func() (err error) {
		lock, err = open(filepath.Join(filepath.Dir(socket), "lock"), syscall.OPEN_ALWAYS, syscall.FILE_ATTRIBUTE_NORMAL)
		return err
	})
	if err != nil {
		return err
	}
	defer syscall.CloseHandle(lock) //nolint:errcheck // Nothing was written.
	// A file cannot be removed while a client reads it.
	return retry(errSharing, work)
}

// Listen takes the engine's place, or gives ErrRunning. From then on clients wait until the pipe is served or closed.
func (e *Engine) Listen() (listener Listener, err error) {
	if err := os.MkdirAll(filepath.Dir(e.Socket), 0o700); err != nil {
		return Listener{}, err
	}
	err = locked(e.Socket, func() error {
		c, err := e.connect()
		if err == nil {
			c.Close()
		}
		if !errors.Is(err, ErrNotRunning) {
			return ErrRunning
		}
		// A crash may have left it. A new file tells an engine that still runs to leave.
		if err := os.Remove(e.Socket); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		suffix := strconv.FormatUint(rand.Uint64(), 36) //nolint:gosec // The name is no secret.
		listener, err = newInstance(pipePrefix+suffix, true)
		if err != nil {
			return err
		}
		if err := os.WriteFile(e.Socket, []byte(suffix), 0o600); err != nil {
			return errors.Join(err, listener.Close())
		}
		return nil
	})
	return listener, err
}
