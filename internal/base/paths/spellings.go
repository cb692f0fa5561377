package paths

import (
	"path"
	"slices"

	"golang.org/x/text/unicode/norm"
)

// Spellings gives a text, and then its other Unicode forms: é is one character in NFC, and e with an accent in NFD.
// They look alike, so a policy may have one where the disk has the other.
func Spellings(text string) []string {
	all := []string{text}
	for _, form := range []norm.Form{norm.NFC, norm.NFD} {
		if other := form.String(text); !slices.Contains(all, other) {
			all = append(all, other)
		}
	}
	return all
}

// AsOnDisk spells each name of a path as the disk does. What is not there stays as it is.
func AsOnDisk(p string) string {
	if len(Spellings(p)) == 1 || Exists(p) || Dir(p) == p {
		return p
	}
	parent := AsOnDisk(Dir(p))
	for _, name := range Spellings(path.Base(p)) {
		if Exists(Join(parent, name)) {
			return Join(parent, name)
		}
	}
	return Join(parent, path.Base(p))
}
