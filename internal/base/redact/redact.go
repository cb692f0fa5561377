// Package redact removes tokens, keys and passwords from what is stored or logged.
package redact

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

const (
	// A shorter secret is only hunted for in copies of its word: elsewhere it would match by chance.
	minHuntedLength = 4
	// A shorter word would turn up inside digests.
	minHiddenAnywhere = 8
	// maxHunted bounds the work on one call. Further secrets are still removed where a pattern finds them.
	maxHunted = 5000
)

// Redactor removes the secrets that patterns find, and repeats of those it has learnt.
// A password is recognisable in "--password x" but not in the argument "x" alone.
type Redactor struct {
	// strong secrets go wherever they occur, and weak ones where they stand as an argument or a value.
	strong, weak map[string]bool
	// short are the short ones among those that Hide was given. They go wherever no letter or digit stands next to them.
	short map[string]bool
	// places are where weak secrets stood, by the letters and digits that end with the secret. Each gives the secret's length.
	places map[string]map[place]int
	// arguments go where they are all of a text. Each ends with a very short secret, and gives its length.
	arguments map[string]int
	// hasLearnt says that a further text may have its variables filled in.
	hasLearnt bool
	// replacer is made from strong when it is first needed.
	replacer *strings.Replacer
}

// Learn remembers the secrets in text. The command comes first, and then what was made of it.
func (r *Redactor) Learn(text string) {
	r.learn(text, append(find(text), findRandom(text)...), false)
	r.hasLearnt = true
	filled := expanded(text)
	r.learn(filled, find(filled), true)
}

// LearnPath remembers a file's path if its name is a weak secret of the call that seems to use it.
func (r *Redactor) LearnPath(path, call string) {
	at := span{strings.LastIndexByte(path, '/') + 1, len(path)}
	name := path[at[0]:]
	if (r.weak[name] || r.arguments[name] > 0) && slices.ContainsFunc(find(call), func(s span) bool { return call[s[0]:s[1]] == name }) {
		r.learnPlace(path, at)
	}
}

// Hide takes a value for a secret, whatever it looks like.
func (r *Redactor) Hide(value string) {
	r.prepare()
	isWord := skip(value, 0, isInWord) == len(value)
	switch {
	case isWord && (len(value) < minHiddenAnywhere || isWeak(value)):
		r.short[value] = true
	case len(value) < minHuntedLength:
		r.weak[value] = true
	default:
		r.strong[value], r.replacer = true, nil
	}
}

func (r *Redactor) prepare() {
	if r.strong == nil {
		r.strong, r.weak, r.short = map[string]bool{}, map[string]bool{}, map[string]bool{}
		r.places, r.arguments = map[string]map[place]int{}, map[string]int{}
	}
}

func (r *Redactor) learn(text string, secrets []span, isFilled bool) {
	for _, at := range secrets {
		r.prepare()
		switch secret := text[at[0]:at[1]]; {
		case secret == "", len(r.strong)+len(r.weak)+len(r.places)+len(r.arguments) >= maxHunted:
		case len(secret) < minHuntedLength, isWeak(secret):
			r.learnWeak(text, at, isFilled)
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
	return r.withoutWeak(r.withoutStrong(replace(text, slices.Concat(find(text), findRandom(text), r.inPlaces(text)))))
}

func (r *Redactor) withoutStrong(text string) string {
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
	return text
}

func (r *Redactor) withoutWeak(text string) string {
	if size := r.arguments[text]; size > 0 {
		return text[:len(text)-size] + Mark
	}
	if len(r.weak) > 0 {
		text = replace(text, r.weakWords(text))
	}
	if len(r.short) > 0 {
		text = replace(text, r.shortWords(text))
	}
	return text
}

func isInWord(c byte) bool { return isLetter(c) || isDigit(c) || c >= utf8.RuneSelf }

func (r *Redactor) shortWords(text string) (spans []span) {
	for at := 0; at < len(text); at++ {
		end := skip(text, at, isInWord)
		switch word := text[at:end]; {
		case at > 0 && strings.HasPrefix(text[at-1:], Mark):
		case r.short[word]:
			spans = append(spans, span{at, end})
		case at > 0 && text[at-1] == '-' && len(word) > 1 && r.short[word[1:]]:
			spans = append(spans, span{at + 1, end}) // As in -pVALUE.
		}
		at = end
	}
	return spans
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
