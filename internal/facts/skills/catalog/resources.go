package catalog

import (
	"io/fs"
	"os"
	"strings"
)

const (
	maxResources       = 128
	maxResourceEntries = 2048
)

// Resources lists the files in a skill's references, scripts and assets, relative to its folder. Links are left out.
func Resources(dir string) (files []string) {
	if dir == "" {
		return nil
	}
	skill, visited := os.DirFS(dir), 0
	for _, folder := range []string{"references", "scripts", "assets"} {
		if info, err := fs.Lstat(skill, folder); err != nil || !info.IsDir() {
			continue
		}
		// What cannot be read is not a resource.
		_ = fs.WalkDir(skill, folder, func(name string, entry fs.DirEntry, err error) error {
			switch visited++; {
			case len(files) == maxResources || visited > maxResourceEntries:
				return fs.SkipAll
			case err != nil:
			case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || entry.Name() == "__pycache__":
				if entry.IsDir() {
					return fs.SkipDir
				}
			case entry.Type().IsRegular():
				files = append(files, name)
			}
			return nil
		})
	}
	return files
}
