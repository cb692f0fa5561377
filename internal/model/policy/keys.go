package policy

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tailscale/hujson"

	"github.com/skillgate-dev/skillgate/schema"
)

// shape is the part of a JSON Schema that says which keys are known.
type shape struct {
	Ref     string `json:"$ref"`
	Title   string `json:"title"`
	Pattern string `json:"pattern"`
	// Since is the policy version that brought a key.
	Since      int               `json:"since"`
	Properties map[string]*shape `json:"properties"`
	Additional *shape            `json:"additionalProperties"`
	Items      *shape            `json:"items"`
	Defs       map[string]*shape `json:"$defs"`
}

var policyShape = sync.OnceValues(func() (*shape, error) {
	source, err := schema.Source(schema.Policy)
	if err != nil {
		return nil, err
	}
	root := &shape{}
	return root, json.Unmarshal(source, root)
})

// checkKeys reports repeated keys, near misses of known ones, the other unknown ones, and durations without a unit.
func (r *reader) checkKeys(value hujson.Value, pointer string, expected, root *shape) {
	if expected == nil {
		return
	}
	if name, is := strings.CutPrefix(expected.Ref, "#/$defs/"); is {
		expected = root.Defs[name]
	}
	switch v := value.Value.(type) {
	case hujson.Literal:
		if number := v.String(); expected == root.Defs["duration"] && number != "" && strings.Trim(number, "0123456789.") == "" {
			r.warnf(pointer, "%s has no unit and is read as seconds; write %q, or %q for minutes", number, number+"s", number+"m")
		}
	case *hujson.Array:
		for i, element := range v.Elements {
			r.checkKeys(element, pointer+"/"+strconv.Itoa(i), expected.Items, root)
		}
	case *hujson.Object:
		seen := map[string]bool{}
		for _, member := range v.Members {
			key := member.Name.Value.(hujson.Literal).String()
			at := pointer + "/" + pointerEscaper.Replace(key)
			switch known := expected.Properties[key]; {
			case seen[key] && (known != nil || expected.Additional != nil):
				r.errorf(at, "the key %q stands twice in this object; join the two", key)
				r.problems[len(r.problems)-1].Line = r.lineAt(member.Name.StartOffset)
			case known != nil:
				if known.Since > firstVersion {
					r.newKeys = append(r.newKeys, at)
				}
				r.checkKeys(member.Value, at, known, root)
			case expected.Additional != nil:
				r.checkKeys(member.Value, at, expected.Additional, root)
			case expected.Properties != nil && key != "$comment":
				r.unknownKey(at, key, expected)
			}
			seen[key] = true
		}
	}
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

const maxKeyLength = 100

func (r *reader) unknownKey(pointer, key string, expected *shape) {
	folded := strings.ToLower(strings.TrimSpace(key[:min(len(key), maxKeyLength)]))
	distanceTo := func(known string) int { return distance([]rune(folded), []rune(strings.ToLower(known))) }
	// Under version 1, a key that was only unknown to the first release must not keep the policy from loading.
	known := slices.Sorted(maps.Keys(expected.Properties))
	isMistyped := func(name string) bool { return distanceTo(name) <= 1 && expected.Properties[name].Since <= r.version }
	if i := slices.IndexFunc(known, isMistyped); i >= 0 {
		r.errorf(pointer, "unknown key %q; did you mean %q?", key, known[i])
		return
	}
	if slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, key) }) {
		r.miscased = append(r.miscased, pointer)
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distanceTo(a) - distanceTo(b) })
	r.warnf(pointer, "unknown key %q is ignored; the nearest known key is %q", key, nearest)
}

// distance counts the edits between two words; swapping neighbours is one.
func distance(a, b []rune) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			if i == 0 || j == 0 {
				rows[i][j] = i + j
				continue
			}
			replace := rows[i-1][j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			rows[i][j] = min(replace, rows[i-1][j]+1, rows[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				rows[i][j] = min(rows[i][j], rows[i-2][j-2]+1)
			}
		}
	}
	return rows[len(a)][len(b)]
}

// inWords rewords a schema's message where it shows a regular expression, or a number in quotes.
func inWords(message string, root *shape) string {
	if message == `value must be one of "1", "2"` {
		return "must be the number 1 or 2, without quotes"
	}
	quoted, is := strings.CutPrefix(message, "does not match pattern ")
	if !is {
		return message
	}
	for _, definition := range root.Defs {
		for _, candidate := range append(slices.Collect(maps.Values(definition.Properties)), definition) {
			if candidate.Title != "" && strings.ReplaceAll(quoted, `\\`, `\`) == "'"+candidate.Pattern+"'" {
				return "must be " + candidate.Title
			}
		}
	}
	return message
}
