// Package starter writes a project's first policy.
package starter

import (
	"path/filepath"

	"github.com/skillgate-dev/skillgate/internal/paths"
	"github.com/skillgate-dev/skillgate/internal/policy"
	"github.com/skillgate-dev/skillgate/internal/textfile"
)

// Write gives the project at root a policy unless it has one, and lists the files that it wrote.
func Write(root string) ([]string, error) {
	path := filepath.Join(root, policy.FolderName, policy.FileName)
	if paths.Exists(path) {
		return nil, nil
	}
	return []string{path}, textfile.Replace(path, []byte("{\n  \"version\": 1\n}\n"), 0o644)
}
