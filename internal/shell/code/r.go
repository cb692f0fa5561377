package code

import "strings"

var rLoaders = map[string]bool{"library": true, "require": true, "requireNamespace": true, "loadNamespace": true, "p_load": true}

func scanR(usage *Usage, source string) {
	t := rTokens(source)
	defined := map[string]bool{}
	for i, current := range t {
		if current.kind != name {
			continue
		}
		switch qualified := t.is(i-1, "::"); {
		case t.is(i+1, "::"):
			usage.Imports = append(usage.Imports, current.value)
		case (t.is(i+1, "<-") || t.is(i+1, "=")) && t.is(i+2, "function"):
			defined[current.value] = true
		case !t.is(i+1, "("):
		case rLoaders[current.value]:
			usage.Imports = append(usage.Imports, rLoaded(t, i+2)...)
		case qualified:
			usage.Calls = append(usage.Calls, t.at(i-2).value+"."+current.value)
		case !defined[current.value]:
			usage.Calls = append(usage.Calls, current.value)
			noteREffect(usage, t, i)
		}
	}
}

// rLoaded reads the packages among a loader's arguments: those before the first named option.
func rLoaded(t tokens, i int) (packages []string) {
	if t.is(i, "package") && t.is(i+1, "=") {
		i += 2
	}
	for ; (t.at(i).kind == name || t.at(i).kind == text) && !t.is(i+1, "="); i += 2 {
		packages = append(packages, t[i].value)
		if !t.is(i+1, ",") {
			break
		}
	}
	return packages
}

func rTokens(source string) tokens {
	var out tokens
	for i := 0; i < len(source); {
		var value string
		switch c, rest := source[i], source[i:]; {
		case c == '#':
			i = endOfLine(source, i)
		case c|0x20 == 'r' && rRawCloser(rest) != "":
			closer := rRawCloser(rest)
			value, rest, _ = strings.Cut(rest, closer)
			out, i = append(out, token{text, value}), len(source)-len(rest)
		case c == '"' || c == '\'':
			value, i = quoted(source, i+1, rest[:1])
			out = append(out, token{text, value})
		case c == '`':
			value, i = quoted(source, i+1, "`")
			out = append(out, token{name, value})
		case isNameByte(c) || c == '.':
			start := i
			for i < len(source) && (isNameByte(source[i]) || source[i] == '.') {
				i++
			}
			out = append(out, token{name, source[start:i]})
		case strings.HasPrefix(rest, "::"):
			out, i = append(out, token{symbol, "::"}), len(source)-len(strings.TrimLeft(rest, ":"))
		case strings.HasPrefix(rest, "<-"):
			out, i = append(out, token{symbol, "<-"}), i+2
		case c <= ' ':
			i++
		default:
			out, i = append(out, token{symbol, rest[:1]}), i+1
		}
	}
	return out
}

// rRawCloser gives what ends the raw string, such as r"--(…)--", that source starts with; "" if it starts with none.
func rRawCloser(source string) string {
	if len(source) < 3 || (source[1] != '"' && source[1] != '\'') {
		return ""
	}
	body := strings.TrimLeft(source[2:], "-")
	if body == "" || strings.IndexByte("([{", body[0]) < 0 {
		return ""
	}
	return string(")]}"[strings.IndexByte("([{", body[0])]) + source[2:len(source)-len(body)] + source[1:2]
}
