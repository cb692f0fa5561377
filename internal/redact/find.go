package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// span is the start and end of a secret.
type span [2]int

// A detector looks at text where one of its hints stands, from at to end.
// It gives the secrets there, and how far it has looked: it is not asked again before that, so the work stays linear.
type detector struct {
	// hints are in lower case, and match in any.
	hints string
	look  func(text string, at, end int) (found []span, past int)
}

const (
	value       = `(?:"([^"$][^"]*)"|'([^']+)'|([^\s"'$;&|<>(){}\[\],][^\s"';&|<>(),]*))`
	wordMarks   = "_.-"
	shortestKey = 18
)

var detectors = []detector{
	{"-----begin", privateKey},
	{"password passwd passphrase _pass -pass _pwd -pwd secret token key credential credentials", namedValue},
	{"bearer authorization:", inLine("", `(?i)(?:authorization:[ \t]*(?:[a-z]+ )?|\bbearer )([\w.~+/=-]{8,})`)},
	{"cookie:", inLine("", `(?i)cookie:[ \t]*([^"'\n]+)`)},
	{"://", inLine("@", `://[^\s/:@]*:([^\s/@$]+)@`)},
	{"curl wget", inLine("-u", `(?:curl|wget)\b[^\n|;]*?\s(?:-u|--user)[ =]?["']?[^\s:"']*:([^\s"'$]+)`)},
	{"mysql mariadb", inLine("-p", `\b(?:mysql\w*|mariadb)\b[^\n|;]*?\s-p`+value)},
	{"sshpass login", inLine("-p", `\b(?:sshpass|login)\b[^\n|;]*?\s-p[ \t]*`+value)},
	{"redis-cli", inLine("-a", `\bredis-cli\b[^\n|;]*?\s-a[ \t]+`+value)},
	{"sk- sk_live_ sk_test_ rk_live_ rk_test_", inWord(`\b(sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{10,})`)},
	{"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat-", inWord(`\b(gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,})`)},
	{"akia asia aiza xox npm_ hf_ pypi-", inWord(`\b(A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|xox[abeprs]-[\w-]{10,}|(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-[\w-]{40,})`)},
	{"eyj", inWord(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`)},
}

type hint struct {
	text     string
	detector int
}

// hintIndex finds the hints that start with two letters, so that one pass over a text finds all of them.
type hintIndex struct {
	bucket  [1 << 16]uint8
	buckets [][]hint
}

// pairAt folds letter case, and some other characters with it.
func pairAt(text string, at int) uint16 { return uint16(text[at])<<8 | uint16(text[at+1]) | 0x2020 }

var hints = sync.OnceValue(func() *hintIndex {
	index := &hintIndex{buckets: [][]hint{nil}}
	for i, d := range detectors {
		for text := range strings.FieldsSeq(d.hints) {
			bucket := &index.bucket[pairAt(text, 0)]
			if *bucket == 0 {
				*bucket, index.buckets = uint8(len(index.buckets)), append(index.buckets, nil)
			}
			index.buckets[*bucket] = append(index.buckets[*bucket], hint{text, i})
		}
	}
	return index
})

// find gives the secrets of a text, in order.
func find(text string) (spans []span) {
	index := hints()
	var looked []int
	for at := 0; at+2 < len(text); at++ {
		bucket := index.bucket[pairAt(text, at)]
		if bucket == 0 {
			continue
		}
		for _, h := range index.buckets[bucket] {
			end := at + len(h.text)
			if end > len(text) || text[end-1]|0x20 != h.text[len(h.text)-1]|0x20 || !strings.EqualFold(text[at:end], h.text) {
				continue
			}
			if looked == nil {
				looked = make([]int, len(detectors))
			}
			if at >= looked[h.detector] {
				var found []span
				found, looked[h.detector] = detectors[h.detector].look(text, at, end)
				spans = append(spans, found...)
			}
		}
	}
	spans = slices.DeleteFunc(spans, func(s span) bool { return text[s[0]:s[1]] == Mark })
	slices.SortFunc(spans, func(a, b span) int { return a[0] - b[0] })
	return spans
}

// captures gives a function that finds what the groups of an expression capture in a part of a text.
func captures(expression string) func(text string, from, to int) []span {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	return func(text string, from, to int) (found []span) {
		for _, match := range compiled().FindAllStringSubmatchIndex(text[from:to], -1) {
			for group := 2; group < len(match); group += 2 {
				if match[group] >= 0 {
					found = append(found, span{from + match[group], from + match[group+1]})
				}
			}
		}
		return found
	}
}

// inLine tries an expression on the rest of a line, if that holds some other text too.
func inLine(also, expression string) func(string, int, int) ([]span, int) {
	search := captures(expression)
	return func(text string, at, _ int) ([]span, int) {
		end := skip(text, at, func(c byte) bool { return c != '\n' })
		if !strings.Contains(text[at:end], also) {
			return nil, end
		}
		return search(text, max(0, at-1), end), end
	}
}

// inWord tries an expression on the rest of a word.
func inWord(expression string) func(string, int, int) ([]span, int) {
	search := captures(expression)
	return func(text string, at, _ int) ([]span, int) {
		end := skip(text, at, func(c byte) bool { return isLetter(c) || ('0' <= c && c <= '9') || isOneOf(c, wordMarks) })
		if end-at < shortestKey {
			return nil, end
		}
		return search(text, max(0, at-1), end), end
	}
}

func privateKey(text string, at, end int) ([]span, int) {
	const dashes = "-----"
	label := skip(text, end, func(c byte) bool { return c == ' ' || isLetter(c) })
	if !strings.Contains(text[end:label], "PRIVATE KEY") {
		return nil, label
	}
	_, rest, _ := strings.Cut(text[label:], dashes+"END ")
	_, rest, _ = strings.Cut(rest, dashes)
	return []span{{at, len(text) - len(rest)}}, len(text) - len(rest)
}

var keyPrefixes = strings.Fields("api access private secret auth account license signing encryption")

// namedValue finds `NAME=value`, `"NAME": value` and `--NAME value`, where the name ends in a hint.
func namedValue(text string, at, end int) ([]span, int) {
	if strings.EqualFold(text[at:end], "key") && !strings.HasSuffix(text[:at], "_") {
		before := strings.TrimSuffix(text[:at], "-")
		if !slices.ContainsFunc(keyPrefixes, func(p string) bool { return strings.EqualFold(before[max(0, len(before)-len(p)):], p) }) {
			return nil, at
		}
	}
	isBlank := func(c byte) bool { return c == ' ' || c == '\t' }
	name := end
	if name < len(text) && isOneOf(text[name], `"'`) {
		name++
	}
	switch sign := skip(text, name, isBlank); {
	case sign == len(text):
	case text[sign] == '=', text[sign] == ':' && sign == name:
		return valueAt(text, skip(text, sign+1, isBlank), "${}[]", "(),")
	case name == end && sign > end && isOption(text[:end]):
		return valueAt(text, sign, "$-", "")
	}
	return nil, at
}

// isOption reports whether a text ends in a word such as --api-key.
func isOption(text string) bool {
	const longest = 64
	start := len(text)
	for start > max(0, len(text)-longest) && (isLetter(text[start-1]) || isOneOf(text[start-1], "-_")) {
		start--
	}
	return text[start] == '-' && (start == 0 || text[start-1] <= ' ')
}

// valueAt reads a quoted value, or a bare one that starts with none of notFirst. One that starts with a variable is no secret.
func valueAt(text string, at int, notFirst, alsoEnds string) ([]span, int) {
	if at < len(text) && isOneOf(text[at], `"'`) {
		inner, _, closed := strings.Cut(text[at+1:], text[at:at+1])
		if !closed || inner == "" || text[at:at+2] == `"$` {
			return nil, at
		}
		return []span{{at + 1, at + 1 + len(inner)}}, at + len(inner)
	}
	if at == len(text) || isOneOf(text[at], notFirst) {
		return nil, at
	}
	end := skip(text, at, func(c byte) bool { return !isOneOf(c, " \t\r\n\f\"';&|<>") && !isOneOf(c, alsoEnds) })
	if end == at {
		return nil, at
	}
	return []span{{at, end}}, end
}

func skip(text string, at int, while func(byte) bool) int {
	for at < len(text) && while(text[at]) {
		at++
	}
	return at
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }
