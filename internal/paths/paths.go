// Package paths works on the one form of path that Rego sees: absolute, clean, with forward slashes.
// A Windows path keeps its drive, as in C:/repo.
package paths

import (
	"path"
	"strings"
)

// IsAbs reports whether p is absolute on Unix or on Windows.
func IsAbs(p string) bool {
	return strings.HasPrefix(p, "/") || strings.HasPrefix(p, `\\`) || hasDrive(p)
}

func hasDrive(p string) bool {
	return len(p) >= 3 && p[1] == ':' && (p[2] == '/' || p[2] == '\\') && 'a' <= p[0]|0x20 && p[0]|0x20 <= 'z'
}

func isWindows(p string) bool { return hasDrive(p) || strings.HasPrefix(p, `\\`) }

// Clean brings an absolute path into the package's form.
func Clean(p string) string {
	switch {
	case hasDrive(p):
		return strings.ToUpper(p[:2]) + path.Clean(Slashes(p[2:]))
	case strings.HasPrefix(p, `\\`):
		return "/" + path.Clean(Slashes(p))
	}
	return path.Clean(p)
}

// Slashes turns backslashes into forward slashes.
func Slashes(p string) string { return strings.ReplaceAll(p, `\`, "/") }

// Join resolves p against dir. Backslashes separate only where one of the two is a Windows path.
func Join(dir, p string) string {
	if IsAbs(p) {
		return Clean(p)
	}
	if isWindows(dir) {
		p = Slashes(p)
	}
	return Clean(dir + "/" + p)
}

// Dir is the folder that holds p. The folder of a root is that root.
func Dir(p string) string {
	if hasDrive(p) {
		return p[:2] + path.Dir(p[2:])
	}
	return path.Dir(p)
}

// Rel gives p relative to dir, and false when p is outside it. Windows paths compare without letter case.
func Rel(dir, p string) (string, bool) {
	dir = strings.TrimSuffix(dir, "/")
	if len(p) < len(dir) || (p[:len(dir)] != dir && (!hasDrive(p) || !strings.EqualFold(p[:len(dir)], dir))) {
		return "", false
	}
	rest := p[len(dir):]
	if rest == "" || rest == "/" {
		return ".", true
	}
	return rest[1:], rest[0] == '/'
}

// Expand is Join that also takes a leading ~ for the home folder.
func Expand(dir, home, p string) string {
	if home != "" && (p == "~" || strings.HasPrefix(p, "~/") || strings.HasPrefix(p, `~\`)) {
		return Join(home, "."+p[1:])
	}
	return Join(dir, p)
}
