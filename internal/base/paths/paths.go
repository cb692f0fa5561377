// Package paths works on the one form of path that Rego sees: absolute, clean, with forward slashes.
// A Windows path keeps its drive, as in C:/repo.
package paths

import (
	"path"
	"strings"
)

// IsAbs reports whether p is absolute on Unix or on Windows.
func IsAbs(p string) bool {
	return strings.HasPrefix(p, "/") || strings.HasPrefix(p, `\\`) || HasDrive(p)
}

// HasDrive reports whether p is absolute on a drive of Windows.
func HasDrive(p string) bool {
	return len(p) >= 3 && p[1] == ':' && (p[2] == '/' || p[2] == '\\') && 'a' <= p[0]|0x20 && p[0]|0x20 <= 'z'
}

// isShare reports whether a path of the package's form is on a Windows share, as //server/share is.
func isShare(p string) bool { return strings.HasPrefix(p, "//") }

// Clean brings an absolute path into the package's form.
func Clean(p string) string {
	switch p = strings.TrimPrefix(p, `\\?\`); {
	case HasDrive(p):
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
	if HasDrive(dir) && !HasDrive(p) && !strings.HasPrefix(p, `\\`) {
		p = Slashes(p)
		switch drive, rest, _ := strings.Cut(strings.TrimPrefix(p, "/"), "/"); {
		case !strings.HasPrefix(p, "/") || isShare(p) || drive == "dev":
		case len(drive) == 1: // Git Bash writes D:\x as /d/x.
			p = drive + ":/" + rest
		default:
			p = dir[:2] + p
		}
	}
	switch {
	case IsAbs(p):
		return Clean(p)
	case isShare(dir):
		return "/" + path.Join(dir, Slashes(p))
	}
	return Clean(dir + "/" + p)
}

// Dir is the folder that holds p. The folder of a root is that root.
func Dir(p string) string {
	switch {
	case HasDrive(p):
		return p[:2] + path.Dir(p[2:])
	case isShare(p) && strings.Count(p, "/") > 2:
		return "/" + path.Dir(p)
	}
	return path.Dir(p)
}

// Rel gives p relative to dir, and false when p is outside it. Windows paths compare without letter case.
func Rel(dir, p string) (string, bool) {
	dir = strings.TrimSuffix(dir, "/")
	if len(p) < len(dir) || (p[:len(dir)] != dir && (!HasDrive(p) || !strings.EqualFold(p[:len(dir)], dir))) {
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
