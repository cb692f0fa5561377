//go:build unix

package resident

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
)

const programName = "skillgate"

// maxSocketPath is the shortest of the systems' limits.
const maxSocketPath = 103

// Listener is a socket that listens.
type Listener = *os.File

func socketPath(program string, variables settings.Variables) (string, error) {
	info, err := os.Stat(program)
	if err != nil {
		return "", err
	}
	// Another machine or container may share the state folder, and see other files.
	machine, _ := os.Hostname()
	mounts, _ := os.Readlink("/proc/self/ns/mnt")
	user := strconv.Itoa(os.Geteuid())
	name := placeName(info, variables, machine, mounts, user, strconv.FormatUint(info.Sys().(*syscall.Stat_t).Ino, 10))
	if path := filepath.Join(variables.StateDir(), "run", name); len(path) <= maxSocketPath {
		return path, nil
	}
	return filepath.Join("/tmp", "skillgate-"+user, name), nil
}

// checkPrivate keeps a client from talking to, and an engine from serving, another user.
func checkPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err == nil && (!info.IsDir() || info.Mode().Perm()&0o077 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid()) {
		return errors.New(dir + " is not a folder that only you can open")
	}
	return err
}

// connection is a blocking socket with timeouts, which spares a short-lived process the runtime's poller.
type connection int

func newSocket() (connection, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	descriptor, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(descriptor)
	}
	return connection(descriptor), os.NewSyscallError("socket", err)
}

func (c connection) close() { _ = syscall.Close(int(c)) }

// await runs a system call until no signal interrupts it.
func await(call func() (int, error)) (int, error) {
	for {
		switch n, err := call(); {
		case errors.Is(err, syscall.EAGAIN):
			return 0, errSilent
		case !errors.Is(err, syscall.EINTR):
			return max(n, 0), err
		}
	}
}

func (c connection) Read(into []byte) (int, error) {
	n, err := await(func() (int, error) { return syscall.Read(int(c), into) })
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (e *Engine) dial() (connection, error) {
	err := checkPrivate(filepath.Dir(e.Socket))
	if err != nil {
		return 0, orNotRunning(err)
	}
	c, err := newSocket()
	if err != nil {
		return 0, err
	}
	limit := syscall.NsecToTimeval(int64(patience))
	err = errors.Join(
		syscall.SetsockoptTimeval(int(c), syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &limit),
		syscall.SetsockoptTimeval(int(c), syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &limit))
	if err == nil {
		_, err = await(func() (int, error) { return 0, syscall.Connect(int(c), &syscall.SockaddrUnix{Name: e.Socket}) })
	}
	if err != nil {
		c.close()
	}
	return c, orNotRunning(err)
}

func orNotRunning(err error) error {
	if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOTSOCK) {
		return ErrNotRunning
	}
	return err
}

// Ask is Call that starts no engine and tries once.
func (e *Engine) Ask(request Request) (Reply, error) {
	c, err := e.dial()
	if err != nil {
		return Reply{}, err
	}
	defer c.close()
	request.Variables = e.variables
	for unsent := request.encode(); len(unsent) > 0; {
		sent, err := await(func() (int, error) { return syscall.Write(int(c), unsent) })
		if err != nil {
			return Reply{}, err
		}
		unsent = unsent[sent:]
	}
	return readReply(bufio.NewReader(c))
}

// locked runs work while no other process changes the sockets in the same folder.
func locked(socket string, work func() error) error {
	folder, err := os.Open(filepath.Dir(socket))
	if err != nil {
		return err
	}
	defer folder.Close()
	for giveUp := time.Now().Add(patience); ; time.Sleep(time.Millisecond) {
		err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			defer syscall.Flock(int(folder.Fd()), syscall.LOCK_UN) //nolint:errcheck // Closing unlocks too, unless a child is just starting.
			return work()
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) || time.Now().After(giveUp) {
			return os.NewSyscallError("flock", err)
		}
	}
}

// Listen takes the engine's place, or gives ErrRunning. From then on clients queue until the socket is served or closed.
func (e *Engine) Listen() (listener Listener, err error) {
	if err := errors.Join(os.MkdirAll(e.variables.StateDir(), 0o700), os.MkdirAll(filepath.Dir(e.Socket), 0o700)); err != nil {
		return nil, err
	}
	err = locked(e.Socket, func() error {
		c, err := e.dial()
		if err == nil {
			c.close()
			return ErrRunning
		}
		if !errors.Is(err, ErrNotRunning) {
			return err
		}
		_ = os.Remove(e.Socket) // A crash may have left it.
		c, err = newSocket()
		if err != nil {
			return err
		}
		const backlog = 1024
		if err = syscall.Bind(int(c), &syscall.SockaddrUnix{Name: e.Socket}); err == nil {
			err = errors.Join(os.Chmod(e.Socket, 0o600), syscall.Listen(int(c), backlog))
		}
		if err != nil {
			c.close()
			return &os.PathError{Op: "listen", Path: e.Socket, Err: err}
		}
		listener = os.NewFile(uintptr(c), e.Socket)
		return nil
	})
	return listener, err
}
