package store

import (
	"os"
	"path/filepath"
)

// localFolder gives each machine a folder of its own on a network file system, where WAL cannot be shared.
func localFolder(dir string) (string, error) {
	if !onNetwork(dir) {
		return dir, nil
	}
	machine, err := os.Hostname()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(dir, "machines", machine)
	return dir, os.MkdirAll(dir, 0o700)
}
