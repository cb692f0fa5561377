package git

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1" //nolint:gosec // It is git's name for an object.
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// Most files that an agent has edited are stored by git just as they are. Hashing those here saves three processes at every check.
const (
	maxPlainFiles = 256
	maxPlainBytes = 1 << 20
)

// hashPlain reports false unless git would convert none of the files.
func (r *Repository) hashPlain(ctx context.Context, files []Entry) (map[string]Version, bool) {
	if len(files) > maxPlainFiles || r.mayConvert(files) {
		return nil, false
	}
	hashed := map[string]Version{}
	for _, file := range files {
		info, err := os.Lstat(r.Top + "/" + file.Path)
		if err != nil || !info.Mode().IsRegular() || file.Mode == ModeLink || file.Mode == ModeSubmodule || ctx.Err() != nil {
			return nil, false
		}
		content, err := textfile.ReadBytes(r.Top+"/"+file.Path, maxPlainBytes)
		// On the way in, git changes line ends only where there is a CR, and `ident` only this keyword.
		if err != nil || bytes.IndexByte(content, '\r') >= 0 || bytes.Contains(content, []byte("$Id")) {
			return nil, false
		}
		mode, isKnown := r.plainMode(file, info)
		if !isKnown {
			return nil, false
		}
		hashed[file.Path] = Version{mode, r.blobID(content)}
	}
	return hashed, true
}

// plainMode knows the two values that git itself writes into a new repository.
func (r *Repository) plainMode(file Entry, info os.FileInfo) (mode string, isKnown bool) {
	const plain, executable = "100644", "100755"
	switch trustsRunBit := r.Config.Get("core.fileMode"); {
	case trustsRunBit == "false":
		return cmp.Or(file.Mode, plain), true
	case info.Mode()&0o100 != 0:
		return executable, trustsRunBit == "true"
	default:
		return plain, trustsRunBit == "true"
	}
}

func (r *Repository) blobID(content []byte) string {
	hash := sha1.New() //nolint:gosec // It is git's name for an object.
	if r.Config.Get("extensions.objectFormat") == "sha256" {
		hash = sha256.New()
	}
	hash.Write([]byte("blob " + strconv.Itoa(len(content)) + "\x00"))
	hash.Write(content)
	return hex.EncodeToString(hash.Sum(nil))
}

// mayConvert reports whether a file of attributes that bears on some files so much as mentions a filter or an encoding.
func (r *Repository) mayConvert(files []Entry) bool {
	user := r.Config.Get("core.attributesFile")
	if r.Config.Get("attr.tree") != "" || !isPlainPath(user) {
		return true
	}
	places := append(r.systemFiles("gitattributes"), paths.Expand(r.Top, r.home, cmp.Or(user, r.userAttributes)), r.Common+"/info/attributes")
	for _, file := range files {
		for dir := file.Path; dir != "."; {
			dir = path.Dir(dir)
			places = append(places, paths.Join(r.Top, dir+"/.gitattributes"))
		}
	}
	slices.Sort(places)
	for _, place := range slices.Compact(places) {
		text, err := textfile.Read(place, maxPlainBytes)
		if (err != nil && !textfile.IsAbsent(err)) || strings.Contains(text, "filter") || strings.Contains(text, "working-tree-encoding") {
			return true
		}
	}
	return false
}
