package redact

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed forms.txt
var formsText string

const value = `(?:"([^"$][^"]*)"|'([^']+)'|([^\s"'$;&|<>(){}\[\],][^\s"';&|<>()]*))`

// parts fills in what forms.txt abbreviates.
var parts = strings.NewReplacer(
	"<value>", value,
	"<word>", `(?:"[^"]*"|'[^']*'|[^\s"';&|<>-][^\s;&|<>]*)`,
	"<options>", `(?:[ \t]+-[^\s;&|]+)*`,
	"<then>", `\b[^|;&]*?\s`,
	"<reader>", `(?:password-stdin|with-token|sudo(?: -\w+)* -\w*S|chpasswd|secret (?:set|put|create)|vault login|htpasswd -\w*i)`,
)

// A scope gives the part of a text to search when a hint stands at an index, and how far that settles the text.
type scope func(text string, at int) (from, to, past int)

var scopes = map[string]scope{
	"word": func(text string, at int) (int, int, int) {
		const shortestKey = 18
		end := skip(text, at, func(c byte) bool { return isLetter(c) || isDigit(c) || isOneOf(c, "_.-") })
		if end-at < shortestKey {
			return end, end, end
		}
		return max(0, at-1), end, end
	},
	"line": func(text string, at int) (int, int, int) {
		end := endOfLine(text, at)
		return max(0, at-1), end, end
	},
	"near": func(text string, at int) (int, int, int) {
		const furthest = 256
		from, end := max(0, at-furthest), endOfLine(text, at)
		own := max(0, strings.LastIndexByte(text[from:at], '\n'))
		return from + strings.LastIndexByte(text[from:from+own], '\n') + 1, endOfLine(text, endOfLine(text, end)), end
	},
	"text": func(text string, _ int) (int, int, int) { return 0, len(text), len(text) },
}

// endOfLine passes the lines that a backslash joins.
func endOfLine(text string, at int) int {
	for line := range strings.Lines(text[at:]) {
		at += len(line)
		if !strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`) {
			break
		}
	}
	return at
}

func readForms(table string) (detectors []detector) {
	joined := strings.NewReplacer("\r", "", "\n\t|", " |", "\n\t", "").Replace(table)
	for row := range strings.SplitSeq(joined, "\n") {
		if row == "" || row[0] == '#' {
			continue
		}
		columns := strings.SplitN(row, " |", 4)
		found := detector{hints: columns[1]}
		if within := scopes[columns[0]]; within != nil {
			found.look = search(within, strings.Fields(columns[2]), strings.TrimSpace(columns[3]))
		} else {
			found.look = func(text string, at, end int) ([]span, int) { return namedValue(text, at, end, columns[0] == "name") }
		}
		detectors = append(detectors, found)
	}
	return detectors
}

// search finds what the groups of an expression capture in a scope that also holds one of some words.
func search(within scope, also []string, expression string) func(string, int, int) ([]span, int) {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(parts.Replace(expression)) })
	return func(text string, at, _ int) (found []span, past int) {
		from, to, past := within(text, at)
		part := text[from:to]
		if part == "" || len(also) > 0 && !slices.ContainsFunc(also, func(word string) bool { return strings.Contains(part, word) }) {
			return nil, past
		}
		for _, match := range compiled().FindAllStringSubmatchIndex(part, -1) {
			for group := 2; group < len(match); group += 2 {
				if match[group] >= 0 {
					found = append(found, span{from + match[group], from + match[group+1]})
				}
			}
		}
		return found, past
	}
}
