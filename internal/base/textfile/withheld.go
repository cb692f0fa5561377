package textfile

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
)

// ErrWithheld is the error of opening a file that this process holds locks on: closing it would drop them.
var ErrWithheld = errors.New("part of skillgate's open store")

var withheld struct {
	sync.RWMutex
	files []fs.FileInfo
}

// Withhold makes Open refuse some files, by whatever path, until release is called. Those that do not exist are left out.
func Withhold(paths ...string) (release func()) {
	var own []fs.FileInfo
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			own = append(own, info)
		}
	}
	withheld.Lock()
	defer withheld.Unlock()
	withheld.files = append(withheld.files, own...)
	return func() {
		withheld.Lock()
		defer withheld.Unlock()
		withheld.files = slices.DeleteFunc(withheld.files, func(info fs.FileInfo) bool { return slices.Contains(own, info) })
	}
}

// refusal says why a file must not be opened; nil if it may.
func refusal(info fs.FileInfo) error {
	withheld.RLock()
	defer withheld.RUnlock()
	switch {
	case !info.Mode().IsRegular():
		return ErrNotRegular
	case slices.ContainsFunc(withheld.files, func(other fs.FileInfo) bool { return os.SameFile(info, other) }):
		return ErrWithheld
	}
	return nil
}
