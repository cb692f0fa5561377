package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// PulledName is the file that holds a whole layer that came from a bundle.
// It is one file so that one rename replaces it, and no reader sees half of each of two versions.
const PulledName = "pulled-bundle.json"

// Pack gives the content of the file PulledName: each file's text, by name.
func (s Source) Pack() []byte {
	texts := map[string]string{}
	for name, content := range s {
		texts[name] = string(content)
	}
	packed, _ := json.MarshalIndent(texts, "", "  ") // Strings always encode.
	return append(packed, '\n')
}

// Unpack gives the layer in the file PulledName, or s itself if it has no such file.
func (s Source) Unpack() (Source, error) {
	packed, isPulled := s[PulledName]
	if !isPulled {
		return s, nil
	}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if name != PulledName {
			return nil, fmt.Errorf("the layer has both %s and %s; move one of them away", PulledName, name)
		}
	}
	var texts map[string]string
	if err := json.Unmarshal(packed, &texts); err != nil || texts[ManifestName] == "" {
		return nil, fmt.Errorf("%s is damaged; run `skillgate bundle pull` again", PulledName)
	}
	source := Source{}
	for name, text := range texts {
		source[name] = []byte(text)
	}
	return source, nil
}

// IsLayerFile reports whether a file of this name, in a layer's folder, is part of the layer.
func IsLayerFile(name string) bool { return belongsToLayer(name) }
