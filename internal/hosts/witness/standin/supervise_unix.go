//go:build unix

package standin

import (
	"errors"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

var passedOn = []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGABRT, syscall.SIGALRM, syscall.SIGUSR1, syscall.SIGUSR2}

// supervise runs a program on this process's own files and terminal, and passes signals on to it.
func supervise(path string, argv []string) (end syscall.WaitStatus, err error) {
	// A shell's background job ignores both, but Go remembers only the first.
	if signal.Ignored(syscall.SIGINT) {
		signal.Ignore(syscall.SIGQUIT)
	}
	signals := make(chan os.Signal, len(passedOn))
	for _, one := range passedOn {
		if !signal.Ignored(one) {
			signal.Notify(signals, one)
		}
	}
	// Linux ends the child with the thread that started it.
	runtime.LockOSThread()
	var pid int
	err = start(path, argv, func(path string, argv []string) (err error) {
		pid, err = syscall.ForkExec(path, argv, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: endsWithParent()})
		return err
	})
	if err != nil {
		return 0, err
	}
	go passOn(signals, pid)
	for {
		_, err = syscall.Wait4(pid, &end, 0, nil)
		if !errors.Is(err, syscall.EINTR) {
			return end, err
		}
	}
}

func passOn(signals <-chan os.Signal, pid int) {
	for received := range signals {
		// The terminal has sent these to the program too.
		if (received == syscall.SIGINT || received == syscall.SIGQUIT) && isInForeground() {
			continue
		}
		_ = syscall.Kill(pid, received.(syscall.Signal)) // It may have ended.
	}
}

func isInForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0) // A process may always ask for its own.
	return err == nil && foreground == own
}

func statusOf(end syscall.WaitStatus) Status {
	const brokenPipe = 128 + int(syscall.SIGPIPE)
	switch {
	case end.ExitStatus() == 0:
		return Passed
	case end.Signal() == syscall.SIGPIPE, end.ExitStatus() == brokenPipe, hasLostReader():
		return Unknown
	}
	return Failed
}

// hasLostReader tells when a failure may be only that of a write: Python and Node ignore SIGPIPE, and exit with an error.
func hasLostReader() bool {
	outputs := []unix.PollFd{{Fd: 1, Events: unix.POLLOUT}, {Fd: 2, Events: unix.POLLOUT}}
	_, err := unix.Poll(outputs, 0)
	return err == nil && (outputs[0].Revents|outputs[1].Revents)&(unix.POLLERR|unix.POLLHUP) != 0
}

// imitate ends this process as the program ended, or gives the status to exit with.
func imitate(end syscall.WaitStatus) (status int) {
	if !end.Signaled() {
		return end.ExitStatus()
	}
	// Go's runtime would swallow some signals, and print its stacks for others.
	_ = syscall.Exec("/bin/sh", []string{"sh", "-c", "ulimit -c 0; kill -" + strconv.Itoa(int(end.Signal())) + " $$"}, nil)
	return 128 + int(end.Signal())
}
