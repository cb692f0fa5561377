// Package redact removes tokens, keys and passwords from what is stored or logged.
package redact

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// A shorter secret is removed where a pattern finds it, but not hunted for elsewhere: it would match by chance.
const minHuntedLength = 4

// maxHunted bounds the work on one call. Further secrets are still removed where a pattern finds them.
const maxHunted = 500

const (
	secretName = `(?:passw(?:or)?d|passphrase|[_-]pass|[_-]pwd|secret|token|(?:api|access|private|secret|auth|account|license|signing|encryption)[_-]?key|_key|credentials?)`
	value      = `(?:"([^"$][^"]*)"|'([^']+)'|([^\s"'$;&|<>(){}\[\],][^\s"';&|<>(),]*))`
)

// Every group of a pattern captures a secret. A pattern runs only on text that holds one of its hints, in lower case.
type pattern struct {
	hints      []string
	expression func() *regexp.Regexp
}

func newPattern(hints, expression string) pattern {
	return pattern{strings.Split(hints, "|"), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
}

const nameHints = "passw|passphrase|_pass|-pass|pwd|secret|token|key|credential"

var patterns = []pattern{
	newPattern("private key", `(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|$))`),
	newPattern(nameHints, `(?i)`+secretName+`["']?(?:[ \t]*=[ \t]*|:[ \t]*)`+value),
	newPattern(nameHints, `(?i)(?:^|\s)--?[a-z-]*?`+secretName+`[ \t]+(?:"([^"$][^"]*)"|'([^']+)'|([^\s"'$;&|<>-][^\s"';&|<>]*))`),
	newPattern("bearer|authorization", `(?i)(?:authorization:[ \t]*(?:[a-z]+ )?|\bbearer )([\w.~+/=-]{8,})`),
	newPattern("cookie:", `(?i)cookie:[ \t]*([^"'\n]+)`),
	newPattern("://", `://[^\s/:@]*:([^\s/@$]+)@`),
	newPattern("curl|wget", `(?:curl|wget)\b[^\n|;]*?\s(?:-u|--user)[ =]?["']?[^\s:"']*:([^\s"'$]+)`),
	newPattern("mysql|mariadb", `\b(?:mysql\w*|mariadb)\b[^\n|;]*?\s-p`+value),
	newPattern("sshpass|login", `\b(?:sshpass|login)\b[^\n|;]*?\s-p[ \t]*`+value),
	newPattern("redis-cli", `\bredis-cli\b[^\n|;]*?\s-a[ \t]+`+value),
	newPattern("sk-|k_live_|k_test_", `\b(sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{10,})`),
	newPattern("ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|glpat-", `\b(gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,})`),
	newPattern("akia|asia|aiza|xox|npm_|hf_|pypi-", `\b(A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|xox[abeprs]-[\w-]{10,}|(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-[\w-]{40,})`),
	newPattern("eyj", `\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`),
}

// Redactor removes the secrets that patterns find, and repeats of those it has learnt.
// A password is recognisable in "--password x" but not in the argument "x" alone.
type Redactor struct{ known []string }

// Learn remembers the secrets in text.
func (r *Redactor) Learn(text string) {
	for _, span := range find(text) {
		if secret := text[span[0]:span[1]]; len(secret) >= minHuntedLength && len(r.known) < maxHunted && !slices.Contains(r.known, secret) {
			r.known = append(r.known, secret)
		}
	}
}

// Text gives text without its secrets.
func (r *Redactor) Text(text string) string {
	if spans := find(text); len(spans) > 0 {
		var out strings.Builder
		end := 0
		for _, span := range spans {
			if span[0] >= end {
				out.WriteString(text[end:span[0]] + Mark)
			}
			end = max(end, span[1])
		}
		text = out.String() + text[end:]
	}
	for _, secret := range r.known {
		if !isWordLike(secret) {
			text = strings.ReplaceAll(text, secret, Mark)
		} else if strings.Contains(text, secret) {
			text = replaceWord(text, secret)
		}
	}
	return text
}

// isWordLike is true for a password such as "test" or "1234", which is also part of paths and digests that evidence depends on.
func isWordLike(secret string) bool {
	const longest = 11
	return len(secret) <= longest && (strings.Trim(secret, "0123456789") == "" || strings.Trim(secret, "abcdefghijklmnopqrstuvwxyz") == "")
}

// replaceWord replaces a word where it stands as an argument or a value.
func replaceWord(text, word string) string {
	const separators = " \t\r\n\"'`=:@,;&|()"
	var out strings.Builder
	pieces := strings.Split(text, word)
	for i, before := range pieces[:len(pieces)-1] {
		after := pieces[i+1]
		starts := (before == "" && i == 0) || strings.HasSuffix(before, "-p") || strings.TrimRight(before, separators) != before
		ends := (after == "" && i == len(pieces)-2) || strings.TrimLeft(after, separators) != after
		if out.WriteString(before); starts && ends {
			out.WriteString(Mark)
		} else {
			out.WriteString(word)
		}
	}
	return out.String() + pieces[len(pieces)-1]
}

// JSON applies Text to every string value of a compact JSON document and reports whether any changed.
func (r *Redactor) JSON(document []byte) ([]byte, bool) {
	if len(r.known) == 0 && !slices.ContainsFunc(patterns, hintedIn(strings.ToLower(string(document)))) {
		return document, false
	}
	var out []byte
	copied := 0
	for start := 0; start < len(document); start++ {
		if document[start] != '"' {
			continue
		}
		end := endOfString(document, start)
		var text string
		if !bytes.HasPrefix(document[end:], []byte(":")) && json.Unmarshal(document[start:end], &text) == nil {
			if clean := r.Text(text); clean != text {
				encoded, _ := json.Marshal(clean) // A string always encodes.
				out = append(append(out, document[copied:start]...), encoded...)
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

func hintedIn(lower string) func(pattern) bool {
	return func(p pattern) bool {
		return slices.ContainsFunc(p.hints, func(hint string) bool { return strings.Contains(lower, hint) })
	}
}

// find gives the start and end of each secret, in order.
func find(text string) [][2]int {
	var spans [][2]int
	hinted := hintedIn(strings.ToLower(text))
	for _, p := range patterns {
		if !hinted(p) {
			continue
		}
		for _, match := range p.expression().FindAllStringSubmatchIndex(text, -1) {
			for group := 2; group < len(match); group += 2 {
				if match[group] >= 0 && text[match[group]:match[group+1]] != Mark {
					spans = append(spans, [2]int{match[group], match[group+1]})
				}
			}
		}
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	return spans
}
