//go:build unix

package server

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"

	"github.com/skillgate-dev/skillgate/internal/serve/resident"
)

// IsAlive reports whether an engine's process runs. A zombie does not: in a container it may never be reaped.
func IsAlive(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer process.Release() //nolint:errcheck // It only frees a handle.
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return process.Signal(syscall.Signal(0)) == nil && !bytes.Contains(stat, []byte(") Z "))
}

func acceptOn(socket resident.Listener) (net.Listener, error) {
	listener, err := net.FileListener(socket)
	return listener, errors.Join(err, socket.Close())
}
