//go:build !unix

package hashing

import (
	"io/fs"
	"os"
	"path/filepath"
)

func openFolder(path string) (*os.File, error) { return os.Open(path) }

func stampIn(folder *os.File, name string) (found stamp, regular bool, err error) {
	info, err := os.Stat(filepath.Join(folder.Name(), name))
	return stampFrom(info), err == nil && info.Mode().IsRegular(), err
}

func stampOf(file *os.File) (stamp, error) {
	info, err := file.Stat()
	return stampFrom(info), err
}

// stampFrom gives no change time, so nothing is cached.
func stampFrom(info fs.FileInfo) stamp {
	if info == nil {
		return stamp{}
	}
	return stamp{size: info.Size(), modified: info.ModTime().UnixNano()}
}

// LastChange gives 0: this system keeps no time of change that a program cannot set.
func LastChange(string, []string) int64 { return 0 }
