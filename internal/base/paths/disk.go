package paths

import (
	"os"
	"path"
	"path/filepath"
)

const maxLinkHops = 40

// Real follows the symbolic links in p, including a last one whose target does not exist yet.
func Real(p string) string { return follow(p, maxLinkHops) }

// RealEntry is Real that leaves a last link as it is.
func RealEntry(p string) string {
	if Dir(p) == p {
		return p
	}
	return Join(Real(Dir(p)), path.Base(p))
}

func follow(p string, hops int) string {
	if resolved, err := filepath.EvalSymlinks(p); err == nil {
		return Clean(resolved)
	}
	parent := Dir(p)
	if parent == p || hops == 0 {
		return p
	}
	parent = follow(parent, hops)
	p = Join(parent, path.Base(p))
	if target, err := os.Readlink(p); err == nil {
		return follow(Join(parent, target), hops/2)
	}
	return p
}

// IsDir reports whether p is a folder, or a link to one.
func IsDir(p string) bool {
	info, err := os.Stat(p)
	return err == nil && info.IsDir()
}

// Exists reports whether anything is at p, even a dangling link.
func Exists(p string) bool {
	_, err := os.Lstat(p)
	return err == nil
}

// FindUp gives the nearest folder, from dir upward, that holds name.
func FindUp(dir, name string) (string, bool) {
	for {
		if Exists(Join(dir, name)) {
			return dir, true
		}
		parent := Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}
