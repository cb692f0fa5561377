package redact

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// JSON redacts every string value of a compact JSON document and reports whether any changed.
// A word that only looks random stays unless it was learnt: here it may be an id that evidence is kept under.
func (r *Redactor) JSON(document []byte) ([]byte, bool) {
	var out []byte
	var key []byte
	copied := 0
	for start := 0; start < len(document); start++ {
		if document[start] != '"' {
			continue
		}
		end := endOfString(document, start)
		if bytes.HasPrefix(document[end:], []byte(":")) {
			key, start = document[start+1:end-1], end
			continue
		}
		text := r.textOf(document[start:end])
		clean := r.withoutStrong(replace(text, append(find(text), r.inPlaces(text)...)))
		if len(r.weak)+len(r.short)+len(r.arguments) > 0 && (start > 0 && document[start-1] != ':' || holdsWords(string(key), text)) {
			clean = r.withoutWeak(clean)
		}
		if clean != text {
			encoded, _ := json.Marshal(clean) // A string always encodes.
			out = append(append(out, document[copied:start]...), encoded...)
			end = pastSpelling(document, end, text)
			copied = end
		}
		start = end - 1
	}
	if out == nil {
		return document, false
	}
	return append(out, document[copied:]...), true
}

// wordFields hold a command's words, or a file's name.
var wordFields = strings.Fields("command text key program family runs tool path real rel realRel from among file commit cwd dir anchor script origin")

// holdsWords is false for a field such as "effect":"deny", which a password that is a common word must not spoil.
func holdsWords(key, value string) bool {
	return strings.Contains(value, " ") || slices.Contains(wordFields, key)
}

// textOf gives "" for a string that is too short to hold a secret.
func (r *Redactor) textOf(quoted []byte) (text string) {
	switch {
	case len(quoted) < 2, len(quoted) < minHuntedLength+2 && r.strong == nil:
	case bytes.IndexByte(quoted, '\\') < 0:
		text = string(quoted[1 : len(quoted)-1])
	default:
		_ = json.Unmarshal(quoted, &text) // What is no string has no text.
	}
	return text
}

// pastSpelling skips the options that follow a word such as -pSECRET in a list of flags, where they spell it letter by letter.
func pastSpelling(document []byte, at int, word string) int {
	for word[0] == '-' && bytes.HasPrefix(document[at:], []byte(`,"-`)) {
		var flag string
		end := endOfString(document, at+1)
		if json.Unmarshal(document[at+1:end], &flag) != nil || len([]rune(flag)) != 2 || !strings.Contains(word, flag[1:]) {
			break
		}
		at = end
	}
	return at
}

func endOfString(document []byte, start int) int {
	for i := start + 1; i < len(document); i++ {
		switch document[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(document)
}
