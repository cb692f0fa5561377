package redact

import (
	"slices"
	"strings"
)

// keyPrefixes tell a secret key from any other.
var keyPrefixes = strings.Fields("_ api access private secret auth account license signing encryption master")

// longestName bounds the look to either side of a hint.
const longestName = 64

// namedValue finds `NAME=value`, `"NAME": value`, `--NAME value` and their like, where the name holds a hint.
// A name that ends in a sure hint makes any value a secret. Otherwise the value must look like one.
func namedValue(text string, at, end int, sure bool) ([]span, int) {
	near := text[:min(len(text), end+longestName)]
	sure = sure && !isPlainKey(text[:at], text[at:end])
	if end < len(text) && (text[end] == '_' || isDigit(text[end])) {
		end, sure = skip(near, end, func(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }), false
	}
	closed := skip(near, end, func(c byte) bool { return isOneOf(c, `\"']`) })
	sign := skipBlanks(text, closed)
	start, notFirst, alsoEnds := sign, "$-", ")"
	switch rest := text[sign:]; {
	case strings.HasPrefix(rest, "="), strings.HasPrefix(rest, ":="), strings.HasPrefix(rest, ":") && sign == closed, strings.HasPrefix(rest, ":") && closed > end:
		start, notFirst, alsoEnds = skip(text, skip(text, sign+1, func(c byte) bool { return c == '=' || c == '>' }), isBlank), "${}[]", "(),"
	case strings.HasPrefix(rest, ",") && closed > end && isOption(text[:end]):
		start, alsoEnds = skip(text, sign+1, isBlank), "(),]"
	case sign > end && closed == end:
		sure = sure && isOption(text[:end])
	default:
		return nil, at
	}
	if !sure && !LooksLikeAPassword(text[start:]) {
		return nil, at
	}
	if found, is := valueAt(text, start, notFirst, alsoEnds); is {
		return []span{found}, found[1]
	}
	return nil, at
}

func isPlainKey(before, hint string) bool {
	before = strings.TrimSuffix(before, "-")
	return strings.EqualFold(hint, "key") &&
		!slices.ContainsFunc(keyPrefixes, func(p string) bool { return strings.EqualFold(before[max(0, len(before)-len(p)):], p) })
}

// isOption reports whether a text ends in a word such as --api-key.
func isOption(text string) bool {
	start := len(text)
	for start > max(0, len(text)-longestName) && (isLetter(text[start-1]) || isOneOf(text[start-1], "-_")) {
		start--
	}
	return start < len(text) && text[start] == '-' && (start == 0 || text[start-1] <= ' ' || isOneOf(text[start-1], `"'`))
}

// LooksLikeAPassword reports whether a text starts with a long word of letters and digits that is no path and no call.
func LooksLikeAPassword(text string) bool {
	const shortest = 8
	text = strings.TrimPrefix(text, `\`)
	if text != "" && isOneOf(text[0], `"'`) {
		text = text[1:]
	}
	end := skip(text, 0, func(c byte) bool { return isLetter(c) || isDigit(c) || isOneOf(c, "_-+!@#%^*") })
	word := text[:end]
	return end >= shortest && (end == len(text) || !isOneOf(text[end], "./(")) &&
		strings.ContainsAny(word, "0123456789") && strings.ContainsFunc(word, func(r rune) bool { return isLetter(byte(r)) })
}

// valueAt reads a quoted value, or a bare one that starts with none of notFirst. One that starts with a variable is no secret.
func valueAt(text string, at int, notFirst, alsoEnds string) (found span, is bool) {
	for _, quotes := range [][2]string{{`"`, `"`}, {`'`, `'`}, {`\"`, `\"`}, {`$'`, `'`}} {
		if strings.HasPrefix(text[at:], quotes[0]) {
			at += len(quotes[0])
			end := valueEnd(text, at, quotes[0] == `"`, func(rest string) bool { return strings.HasPrefix(rest, quotes[1]) })
			return span{at, end}, at < end && end < len(text) && (text[at] != '$' || quotes[1] == `'`)
		}
	}
	if at == len(text) || isOneOf(text[at], notFirst) {
		return span{}, false
	}
	end := valueEnd(text, at, true, func(rest string) bool {
		return strings.HasPrefix(rest, `\"`) || isOneOf(rest[0], " \t\r\n\f\"';&|<>") || (isOneOf(rest[0], alsoEnds) && !commaInWord(rest))
	})
	return span{at, end}, end > at
}

func valueEnd(text string, at int, hasEscapes bool, ends func(rest string) bool) int {
	for ; at < len(text) && !ends(text[at:]); at++ {
		if hasEscapes && text[at] == '\\' {
			at++
		}
	}
	return min(at, len(text))
}

// commaInWord tells the comma of `a,b` from those of `a, b` and `a,b=c`.
func commaInWord(rest string) bool {
	if rest[0] != ',' {
		return false
	}
	end := skip(rest, 1, func(c byte) bool { return isLetter(c) || isDigit(c) || isOneOf(c, "_.-") })
	return end > 1 && !strings.HasPrefix(rest[end:], "=")
}
