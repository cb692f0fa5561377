// Package policy reads a layer's files, checks them, and brings policy.json into the form that Rego sees.
package policy

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// The layers, highest first.
const (
	System  = "system"
	User    = "user"
	Project = "project"
)

// The names on disk.
const (
	FolderName = ".skillgate"
	FileName   = "policy.json"
	// ManifestName is the manifest of the bundle that a layer was installed from.
	ManifestName = ".manifest"
)

// MaxFileBytes limits each file of a layer but policy.json, which may pin 100,000 files, and a pulled bundle.
const (
	MaxFileBytes   = 4 << 20
	MaxPolicyBytes = 32 << 20
)

func limitOf(name string) int64 {
	if strings.EqualFold(name, FileName) || name == PulledName {
		return MaxPolicyBytes
	}
	return MaxFileBytes
}

// Reader gives a regular file's content, as textfile.ReadBytes does.
type Reader func(path string, limit int64) ([]byte, error)

// Source is a layer's text: policy.json, the Rego modules and their data, by path. An empty one is no layer.
type Source map[string][]byte

func belongsToLayer(name string) bool {
	return name == FileName || name == ManifestName || name == PulledName || name == PulledKeyName || (strings.HasSuffix(name, ".rego") && !strings.HasSuffix(name, "_test.rego") && name[0] != '.')
}

// Path reads the layer in a folder, or takes a file for its policy.json. Where there is nothing, it is empty.
func (read Reader) Path(path string) (Source, error) {
	info, err := os.Stat(path)
	switch {
	case textfile.IsAbsent(err):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.IsDir():
		content, err := read(path, MaxPolicyBytes)
		return Source{FileName: content}, err
	}
	return read.folder(path).Layer()
}

// Folder is a layer's folder, on disk or in a program.
type Folder struct {
	files fs.FS
	// Read gives a file's content. It never waits on a file that is not a regular one.
	Read func(name string) ([]byte, error)
}

// FolderAt gives the folder at a path.
func FolderAt(dir string) Folder { return Reader(textfile.ReadBytes).folder(dir) }

func (read Reader) folder(dir string) Folder {
	return Folder{diskFolder(dir), func(name string) ([]byte, error) {
		return read(filepath.Join(dir, name), limitOf(name))
	}}
}

// diskFolder differs from os.DirFS in that its errors give the whole path.
type diskFolder string

func (d diskFolder) path(name string) string                    { return filepath.Join(string(d), name) }
func (d diskFolder) Open(name string) (fs.File, error)          { return os.Open(d.path(name)) }
func (d diskFolder) Stat(name string) (fs.FileInfo, error)      { return os.Stat(d.path(name)) }
func (d diskFolder) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(d.path(name)) }

// FolderIn gives the top of a file system.
func FolderIn(files fs.FS) Folder {
	return Folder{files, func(name string) ([]byte, error) {
		if info, err := fs.Stat(files, name); err == nil && (!info.Mode().IsRegular() || info.Size() > limitOf(name)) {
			return nil, fmt.Errorf("%s is not a regular file of at most %d bytes", name, limitOf(name))
		}
		return fs.ReadFile(files, name)
	}}
}

// Layer reads the files that the engine loads. A pulled layer is still packed.
func (f Folder) Layer() (Source, error) {
	entries, err := fs.ReadDir(f.files, ".")
	if err != nil {
		return nil, err
	}
	source := Source{}
	for _, entry := range entries {
		name := entry.Name()
		// On Windows and macOS the letter case of a name is easily lost.
		if strings.EqualFold(name, FileName) {
			name = FileName
		}
		if !belongsToLayer(name) {
			continue
		}
		content, err := f.Read(entry.Name())
		if err != nil {
			return nil, err
		}
		source[name] = content
	}
	if source[PulledName] != nil || !source.mayReadData() {
		return source, nil
	}
	data, err := f.Data()
	if err != nil {
		return nil, err
	}
	maps.Copy(source, data)
	return source, nil
}

// Revision is that of the bundle that the layer was installed from; "" for any other layer.
func (s Source) Revision() string {
	var manifest struct{ Revision string }
	_ = json.Unmarshal(s[ManifestName], &manifest) // No manifest, no revision.
	return manifest.Revision
}

// Key is a quick fingerprint, for caches only. Of a large file it takes the length and the start.
func (s Source) Key() uint64 {
	const sampled = 32 << 10
	hash := xxhash.New()
	for _, name := range slices.Sorted(maps.Keys(s)) {
		_, _ = fmt.Fprintf(hash, "%s\x00%d\x00", name, len(s[name])) // A hash takes every write.
		_, _ = hash.Write(s[name][:min(len(s[name]), sampled)])
	}
	return hash.Sum64()
}

// Encode gives the form in which a layer is stored. Its SHA-256 is the layer's digest.
func (s Source) Encode() []byte {
	encoded, _ := json.Marshal(s) // Names and bytes always encode.
	return encoded
}

// DecodeSource undoes Encode.
func DecodeSource(encoded []byte) (source Source, err error) {
	err = json.Unmarshal(encoded, &source)
	return source, err
}
