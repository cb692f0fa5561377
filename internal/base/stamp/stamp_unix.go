//go:build unix

package stamp

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// OpenFolder does not wait if a FIFO has taken the folder's place.
func OpenFolder(path string) (*os.File, error) {
	for {
		// Unlike os.Open, this spends no system calls on making the folder pollable.
		descriptor, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err == nil {
			return os.NewFile(uintptr(descriptor), path), nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

// In follows links. Naming the file from its open folder spares the system a walk along the whole path.
func In(folder *os.File, name string) (found Stamp, regular bool, err error) {
	return stampBy(func(stat *unix.Stat_t) error { return unix.Fstatat(int(folder.Fd()), name, stat, 0) })
}

// Of gives that of an open file.
func Of(file *os.File) (Stamp, error) {
	found, _, err := stampBy(func(stat *unix.Stat_t) error { return unix.Fstat(int(file.Fd()), stat) })
	return found, err
}

func stampBy(call func(*unix.Stat_t) error) (found Stamp, regular bool, err error) {
	var stat unix.Stat_t
	for err = call(&stat); errors.Is(err, syscall.EINTR); {
		err = call(&stat)
	}
	device := uint64(stat.Dev) //nolint:unconvert // Its type differs between systems.
	return Stamp{device, stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()}, stat.Mode&unix.S_IFMT == unix.S_IFREG, err
}

// LastChange gives the time, in milliseconds, when the last of some files in a folder changed. For one that is gone, its folder tells.
func LastChange(dir string, files []string) (last int64) {
	for _, file := range files {
		var stat unix.Stat_t
		path := filepath.Join(dir, file)
		for unix.Lstat(path, &stat) != nil && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
		last = max(last, time.Unix(stat.Ctim.Unix()).UnixMilli())
	}
	return last
}
