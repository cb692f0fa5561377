// Package redact removes tokens, keys and passwords from what is stored or logged.
package redact

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

const (
	// A shorter secret is removed where a pattern finds it, but not hunted for elsewhere: it would match by chance.
	minHuntedLength = 4
	// maxHunted bounds the work on one call. Further secrets are still removed where a pattern finds them.
	maxHunted = 5000
)

// Redactor removes the secrets that patterns find, and repeats of those it has learnt.
// A password is recognisable in "--password x" but not in the argument "x" alone.
type Redactor struct {
	// strong secrets go wherever they occur, and weak ones where they stand as an argument or a value.
	strong, weak map[string]bool
	// replacer is made from strong when it is first needed.
	replacer *strings.Replacer
}

// Learn remembers the secrets in text.
func (r *Redactor) Learn(text string) {
	r.learn(text, append(find(text), findRandom(text)...))
	filled := expanded(text)
	r.learn(filled, find(filled))
}

func (r *Redactor) learn(text string, secrets []span) {
	for _, at := range secrets {
		if r.strong == nil {
			r.strong, r.weak = map[string]bool{}, map[string]bool{}
		}
		switch secret := text[at[0]:at[1]]; {
		case len(secret) < minHuntedLength, len(r.strong)+len(r.weak) >= maxHunted:
		case isWeak(secret):
			r.weak[secret] = true
		default:
			r.strong[secret], r.replacer = true, nil
			// As an argument it has lost its escapes.
			if plain := strings.ReplaceAll(secret, `\`, ""); len(plain) >= minHuntedLength && !isWeak(plain) {
				r.strong[plain] = true
			}
		}
	}
}

// isWeak is true for a password such as "test" or "1234", which is also part of paths and digests that evidence depends on.
func isWeak(secret string) bool {
	const longest = 11
	return len(secret) <= longest && (strings.Trim(secret, "0123456789") == "" || strings.Trim(secret, "abcdefghijklmnopqrstuvwxyz") == "")
}

// Text gives text without its secrets.
func (r *Redactor) Text(text string) string {
	return r.withoutLearnt(replace(text, append(find(text), findRandom(text)...)))
}

func (r *Redactor) withoutLearnt(text string) string {
	if len(r.strong) > 0 {
		if r.replacer == nil {
			var pairs []string
			for _, secret := range slices.SortedFunc(maps.Keys(r.strong), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
				pairs = append(pairs, secret, Mark)
			}
			r.replacer = strings.NewReplacer(pairs...)
		}
		text = r.replacer.Replace(text)
	}
	if len(r.weak) > 0 {
		text = replace(text, r.weakWords(text))
	}
	return text
}

func (r *Redactor) weakWords(text string) (spans []span) {
	for at := 0; at < len(text); at++ {
		end := skip(text, at, func(c byte) bool { return c > ' ' && !isOneOf(c, "\"'`=:@,;&|()") })
		if word := strings.TrimPrefix(text[at:end], "-p"); r.weak[word] {
			spans = append(spans, span{end - len(word), end})
		}
		at = end
	}
	return spans
}

func replace(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a[0] - b[0] })
	var out strings.Builder
	end := 0
	for _, at := range spans {
		if at[0] >= end {
			out.WriteString(text[end:at[0]])
			out.WriteString(Mark)
		}
		end = max(end, at[1])
	}
	return out.String() + text[end:]
}

// JSON redacts every string value of a compact JSON document and reports whether any changed.
// A word that only looks random stays unless it was learnt: here it may be an id that evidence is kept under.
func (r *Redactor) JSON(document []byte) ([]byte, bool) {
	var out []byte
	copied := 0
	for start := 0; start < len(document); start++ {
		if document[start] != '"' {
			continue
		}
		end := endOfString(document, start)
		if text, isValue := valueOf(document, start, end); isValue {
			if clean := r.withoutLearnt(replace(text, find(text))); clean != text {
				encoded, _ := json.Marshal(clean) // A string always encodes.
				out = append(append(out, document[copied:start]...), encoded...)
				end = pastSpelling(document, end, text)
				copied = end
			}
		}
		start = end - 1
	}
	if out == nil {
		return document, false
	}
	return append(out, document[copied:]...), true
}

func valueOf(document []byte, start, end int) (text string, isValue bool) {
	switch quoted := document[start:end]; {
	case len(quoted) < minHuntedLength+2, bytes.HasPrefix(document[end:], []byte(":")):
		return "", false
	case bytes.IndexByte(quoted, '\\') < 0:
		return string(quoted[1 : len(quoted)-1]), true
	default:
		err := json.Unmarshal(quoted, &text)
		return text, err == nil
	}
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
