package signed

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// The file policy.PulledName maps each of the layer's files to its text, which is all that the first release wrote and reads.
// These two entries stand beside them.
const (
	archiveEntry = ".archive"
	keyEntry     = ".key"
)

// unverifiedEntry marks a layer that was pulled without its signature.
const unverifiedEntry = ".unverified"

// IsUnverified reports whether a layer was pulled by a release that kept no signature.
func IsUnverified(layer policy.Source) bool {
	_, marked := layer[unverifiedEntry]
	return marked
}

// Pack gives the content of the file policy.PulledName. The key must be a public one.
func (b *Bundle) Pack() []byte {
	texts := map[string]string{archiveEntry: base64.StdEncoding.EncodeToString(b.Archive), keyEntry: b.Key.Text}
	for name, content := range b.Layer {
		texts[name] = string(content)
	}
	packed, _ := json.MarshalIndent(texts, "", "  ") // Strings always encode.
	return append(packed, '\n')
}

// Unpack undoes Pack, and verifies nothing. A file of the first release has no archive.
func Unpack(packed []byte) (*Bundle, error) {
	var texts map[string]string
	if json.Unmarshal(packed, &texts) != nil || texts[policy.ManifestName] == "" {
		return nil, errors.New("is damaged")
	}
	b := &Bundle{Layer: policy.Source{}, Key: Key{Text: texts[keyEntry]}}
	b.Archive, _ = base64.StdEncoding.DecodeString(texts[archiveEntry]) // What does not decode does not verify.
	for name, text := range texts {
		if name != archiveEntry && name != keyEntry {
			b.Layer[name] = []byte(text)
		}
	}
	return b, nil
}

// Open gives the layer in a folder's files. A pulled one must be as it was signed.
func Open(files policy.Source) (policy.Source, error) {
	if _, isPulled := files[policy.PulledName]; !isPulled {
		delete(files, policy.PulledKeyName)
		return files, nil
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if name != policy.PulledName && name != policy.PulledKeyName {
			return nil, fmt.Errorf("the layer has both %s and %s; move one of them away", policy.PulledName, name)
		}
	}
	layer, err := recent.verify(files)
	if err != nil {
		return nil, fmt.Errorf("%s %w; run `skillgate bundle pull` again", policy.PulledName, err)
	}
	return maps.Clone(layer), nil
}

func verify(files policy.Source) (policy.Source, error) {
	kept, err := Unpack(files[policy.PulledName])
	if err != nil {
		return nil, err
	}
	// The key's own file shows that there must be a signature, and by whom, whatever the other file now says.
	if key, has := files[policy.PulledKeyName]; has {
		kept.Key.Text = string(key)
	} else if kept.Key.Text == "" && len(kept.Archive) == 0 {
		kept.Layer[unverifiedEntry] = []byte{}
		return kept.Layer, nil
	}
	read, err := Read(kept.Archive, kept.Key)
	switch {
	case err != nil:
		return nil, errors.New("no longer has a valid signature")
	case !maps.EqualFunc(read.Layer, kept.Layer, bytes.Equal):
		return nil, errors.New("was changed after it was signed")
	}
	return read.Layer, nil
}

// verdicts spares each decision the check of files that are as they were.
type verdicts struct {
	mutex   sync.Mutex
	entries []verdict
}

type verdict struct {
	files  policy.Source
	result func() (policy.Source, error)
}

var recent verdicts

func (v *verdicts) verify(files policy.Source) (policy.Source, error) {
	const kept = 8
	v.mutex.Lock()
	i := slices.IndexFunc(v.entries, func(e verdict) bool { return maps.EqualFunc(e.files, files, bytes.Equal) })
	if i < 0 {
		fresh := verdict{files, sync.OnceValues(func() (policy.Source, error) { return verify(files) })}
		i, v.entries = 0, append([]verdict{fresh}, v.entries[:min(len(v.entries), kept-1)]...)
	}
	result := v.entries[i].result
	v.mutex.Unlock()
	return result()
}
