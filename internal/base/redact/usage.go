package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A usage says where a program takes secrets. forms.txt explains its notation.
type usage struct {
	options  map[string]option
	operands []operand
	// needed is an option without which there is no secret.
	needed string
	// hasSlashes says that options start with a slash, and stopsEarly that they end at the first operand.
	hasSlashes, stopsEarly bool
}

type option struct {
	// takesNext says that its value may be the next word.
	takesNext bool
	secret    picker
}

type operand struct {
	// names are those of a sub-command.
	names  []string
	secret picker
	// isPart says that only some words hold the secret, and followsAny that any operands may come before this one.
	isPart, followsAny, isOptional, repeats bool
}

// A picker gives the secrets in a word, from an index on.
type picker func(w word, from int) []span

func newPicker(expression string) picker {
	if expression == "<value>" {
		return func(w word, from int) []span { return w.secret(from, len(w.text)) }
	}
	compiled := lazily("(?s)" + expression)
	return func(w word, from int) (found []span) {
		for _, at := range captures(compiled(), w.text[from:], from) {
			found = append(found, w.secret(at[0], at[1])...)
		}
		return found
	}
}

func lazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(parts.Replace(expression)) })
}

func readUsage(notation string) *usage {
	u := &usage{options: map[string]option{}}
	followsAny := false
	for field := range strings.FieldsSeq(notation) {
		switch {
		case field == "--":
			u.stopsEarly = true
		case field == "...":
			followsAny = true
		case isOneOf(field[0], "-/"):
			u.addOptions(field)
		default:
			o := operand{followsAny: followsAny}
			field, o.repeats = strings.CutSuffix(field, "...")
			if strings.ContainsAny(field, "<(") {
				o.secret, o.isPart = newPicker(field), field != "<value>"
			} else if field != "_" {
				field, o.isOptional = strings.CutSuffix(field, "?")
				o.names = strings.Split(field, ",")
			}
			u.operands, followsAny = append(u.operands, o), false
		}
	}
	return u
}

func (u *usage) addOptions(field string) {
	end := skip(field, 0, func(c byte) bool { return !isOneOf(c, "=<!") })
	expression, takesNext := strings.CutPrefix(field[end:], "=")
	o := option{takesNext: takesNext}
	if expression == "!" {
		u.needed = optionKey(field[:end])
	} else if expression != "" {
		o.secret = newPicker(expression)
	}
	for name := range strings.SplitSeq(field[:end], ",") {
		u.options[optionKey(name)] = o
	}
	u.hasSlashes = u.hasSlashes || field[0] == '/'
}

// optionKey is the same for -name, --name and -Name. The case of a single letter counts.
func optionKey(name string) string {
	if name = strings.TrimLeft(name, "-"); len(name) == 1 {
		return name
	}
	return strings.ToLower(name)
}

// find gives the secrets among the words that follow one of a program's names.
func (u *usage) find(words []word, programs []string) []span {
	found, operands, hasNeeded := u.readOptions(words)
	if !hasNeeded {
		return nil
	}
	more, fits := u.match(operands)
	// The first name may have been a container's, as in `docker exec vault vault login`.
	if again := slices.IndexFunc(operands, func(w word) bool { return isAmong(w.text, programs) }); !fits && again >= 0 {
		more, fits = u.match(operands[again+1:])
	}
	if !fits {
		return nil
	}
	return append(found, more...)
}

func (u *usage) readOptions(words []word) (found []span, operands []word, hasNeeded bool) {
	hasNeeded = u.needed == ""
	for i, followsOption := 0, false; i < len(words); i++ {
		w := words[i]
		if !u.isOption(w.text) || i > 0 && words[i-1].text == "--" {
			if u.stopsEarly {
				break
			}
			w.followsOption = followsOption
			operands, followsOption = append(operands, w), false
			continue
		}
		o, value, isKnown, isNeeded := u.option(w.text)
		hasNeeded, followsOption = hasNeeded || isNeeded, !isKnown && value == len(w.text) && w.text != "--"
		if value == len(w.text) && o.takesNext && i+1 < len(words) && u.isValueOf(o, words[i+1].text) {
			i++
			w, value = words[i], 0
		}
		if o.secret != nil {
			found = append(found, o.secret(w, value)...)
		}
	}
	return found, operands, hasNeeded
}

func (u *usage) isOption(text string) bool {
	return len(text) > 1 && (text[0] == '-' || text[0] == '/' && u.hasSlashes)
}

// isValueOf lets a password start with a dash, unless it looks like the next option.
func (u *usage) isValueOf(o option, text string) bool {
	return !u.isOption(text) || o.secret != nil && len(text) > 2 && text[1] != '-'
}

// option gives the option of a word that may have a value, and where in the word that starts.
func (u *usage) option(text string) (o option, value int, isKnown, isNeeded bool) {
	// More letters than these are a long option's, or a value's.
	const longestCluster, longestBeforeValue = 7, 3
	end := skip(text, 0, func(c byte) bool { return c != '=' && c != ':' })
	key := optionKey(text[:end])
	if o, isKnown = u.options[key]; isKnown || text[0] == '/' || text[1] == '-' {
		return o, min(end+1, len(text)), isKnown, key == u.needed
	}
	for i := 1; i < len(text) && i <= longestCluster && isInWord(text[i]); i++ {
		key = text[i : i+1]
		isNeeded = isNeeded || key == u.needed
		if o = u.options[key]; (o.takesNext || o.secret != nil) && (i <= longestBeforeValue || i == len(text)-1) {
			return o, i + 1, true, isNeeded
		}
	}
	return option{}, min(end+1, len(text)), false, isNeeded
}

// match does not fit if a sub-command is missing.
func (u *usage) match(words []word) (found []span, fits bool) {
	for i, o := range u.operands {
		if o.names != nil {
			at := slices.IndexFunc(words, func(w word) bool { return isAmong(w.text, o.names) || !w.followsOption && !o.followsAny })
			if at >= 0 && isAmong(words[at].text, o.names) {
				words = words[at+1:]
			} else if !o.isOptional {
				return nil, false
			}
			continue
		}
		// Words too many are the values of options.
		for !o.isPart && !o.repeats && len(words) > len(u.operands)-i && (o.followsAny || words[0].followsOption && !u.endsOpen()) {
			words = words[1:]
		}
		for isDone := false; !isDone && len(words) > 0; words = words[1:] {
			if o.secret != nil {
				found = append(found, o.secret(words[0], 0)...)
			}
			isDone = !o.repeats && (!o.isPart || len(found) > 0)
		}
	}
	return found, true
}

func (u *usage) endsOpen() bool { return u.operands[len(u.operands)-1].repeats }

// isAmong compares in any letter case. A name may start or end with *.
func isAmong(text string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		part := text
		if size := min(len(text), len(name)-1); name[0] == '*' {
			part = text[len(text)-size:]
		} else if name[len(name)-1] == '*' {
			part = text[:size]
		}
		return strings.EqualFold(part, strings.Trim(name, "*"))
	})
}

// inCommand finds secrets in the commands of some programs that also hold one of some words.
func inCommand(hints, also, notation string) func(string, int, int) ([]span, int) {
	programs := sync.OnceValue(func() []string { return strings.Fields(hints) })
	form := sync.OnceValue(func() *usage { return readUsage(notation) })
	isInName := func(c byte) bool { return isInWord(c) || isOneOf(c, "_-.") }
	return func(text string, at, _ int) ([]span, int) {
		before := text[:at]
		// A name such as -login is the end of a longer one.
		isInside := at > 0 && isInName(text[at-1]) && !strings.HasSuffix(before, `\n`)
		if isInside != (text[at] == '-') || strings.HasSuffix(before, "-name ") {
			return nil, at
		}
		end := skip(text, at, isInName)
		start := skip(text, end, func(c byte) bool { return isOneOf(c, `"'}`) })
		if skipBlanks(text, start) == start || !isAmong(strings.TrimSuffix(strings.ToLower(text[at:end]), ".exe"), programs()) {
			return nil, end
		}
		words, end, again := readCommand(text, start)
		if !holdsOneOf(text[start:end], also) {
			return nil, again
		}
		return form().find(words, programs()), again
	}
}
