package redact

import (
	_ "embed"
	"regexp"
	"strings"
)

//go:embed forms.txt
var formsText string

const value = `(?:"([^"$][^"]*)"|'([^']+)'|([^\s"'$;&|<>(){}\[\],][^\s"';&|<>()]*))`

// parts fills in what forms.txt abbreviates.
var parts = strings.NewReplacer(
	"<value>", value,
	"<single>", `(?:'\\''([^'$][^']*)'|'"'"'([^'$][^']*)'|\\'([^'$][^']*)\\'|'([^\s'$][^']*)')`,
	"<double>", `(?:\\"([^"$][^"]*)\\"|"([^\s"$][^"]*)")`,
	"<name>", `(?:name|key)\\?["']?[ \t]*[:= ][ \t]*\\?["']?[\w./:-]*(?:pass(?:word|wd|phrase)?|pwd|_pw|secret|token|(?:[_-]|api)key)(?:[_-][\w-]*)?\b\\?["']?`,
	"<gap>", `(?:[ \t]+#.*)?(?:,?\r?\n[ \t]+"?(?:#|type|description).*)?[\s,]+`,
	"<logon>", `[\w#${}]+/(?:\\?"([^"\\]+)\\?"|([^\s"'$@;][^\s"'@;]*))`,
	"<reader>", `(?:password-stdin|with-token|passphrase-fd|passwd[^|;&]*\s--stdin|sudo(?:\s+-[ugp]\s+\S+|\s+-\S+)*\s+(?:-\w*S|--stdin)|chpasswd|`+
		`secret\s+(?:set|put|create)|(?:vault|cargo)\s+login|htpasswd[^|;&]*\s-\w*i)`,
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
		start := at
		for range 3 {
			start = from + max(0, strings.LastIndexByte(text[from:start], '\n'))
		}
		return start, endOfLine(text, endOfLine(text, end)), end
	},
	"text": func(text string, _ int) (int, int, int) { return 0, len(text), len(text) },
}

// endOfLine passes the lines that a backslash or a pipe joins.
func endOfLine(text string, at int) int {
	for line := range strings.Lines(text[at:]) {
		at += len(line)
		if line = strings.TrimRight(line, "\r\n"); !strings.HasSuffix(line, `\`) && !strings.HasSuffix(line, "|") {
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
		switch kind := columns[0]; {
		case kind == "command":
			found.look = inCommand(columns[1], columns[2], columns[3])
		case scopes[kind] != nil:
			found.look = search(scopes[kind], columns[2], strings.TrimSpace(columns[3]))
		default:
			found.look = func(text string, at, end int) ([]span, int) { return namedValue(text, at, end, kind == "name") }
		}
		detectors = append(detectors, found)
	}
	return detectors
}

// search finds what the groups of an expression capture in a scope that also holds one of some words.
func search(within scope, also, expression string) func(string, int, int) ([]span, int) {
	compiled := lazily(expression)
	return func(text string, at, _ int) ([]span, int) {
		from, to, past := within(text, at)
		if from == to || !holdsOneOf(text[from:to], also) {
			return nil, past
		}
		return captures(compiled(), joinLines.Replace(text[from:to]), from), past
	}
}

// joinLines keeps every index.
var joinLines = strings.NewReplacer("\\\n", "  ", "\\\r\n", "   ")

// holdsOneOf is true if there are no words.
func holdsOneOf(text, words string) bool {
	for word := range strings.FieldsSeq(words) {
		if strings.Contains(text, word) {
			return true
		}
	}
	return words == ""
}

func captures(expression *regexp.Regexp, text string, offset int) (found []span) {
	for _, match := range expression.FindAllStringSubmatchIndex(text, -1) {
		for group := 2; group < len(match); group += 2 {
			if match[group] >= 0 {
				found = append(found, span{offset + match[group], offset + match[group+1]})
			}
		}
	}
	return found
}
