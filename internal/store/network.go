package store

import (
	"os"
	"path/filepath"
)

// IsOfOneHost reports whether other hosts with the same state folder each have a store of their own.
func (s *Store) IsOfOneHost() bool { return s.IsLocal() && onNetwork(filepath.Dir(s.Location())) }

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
