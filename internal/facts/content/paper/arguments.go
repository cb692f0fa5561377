package paper

import (
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/shell"
)

// arguments are those of one of git's sub-commands.
type arguments struct {
	// options gives the last value of each, by its first name in the syntax; "" for a flag.
	options  map[string]string
	operands []shell.Word
	// paths counts the operands after "--"; -1 without one.
	paths int
	// unknown says that some option is not in the syntax, so that the call may do anything.
	unknown bool
}

func (a arguments) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { _, given := a.options[name]; return given })
}

func (a arguments) isDynamic() bool {
	return slices.ContainsFunc(a.operands, func(w shell.Word) bool { return w.Dynamic })
}

// option is an entry of a syntax, which is written as in "--all,-a --message,-m= --gpg-sign,-S?".
// With = it takes a value, and with ? it may have one attached.
type option struct {
	names            []string
	valued, optional bool
}

func readSyntax(syntax string) (options []option) {
	for entry := range strings.FieldsSeq(syntax + " --help,-h --quiet,-q --verbose,-v") {
		names := strings.TrimRight(entry, "=?")
		options = append(options, option{strings.Split(names, ","), strings.HasSuffix(entry, "="), strings.HasSuffix(entry, "?")})
	}
	return options
}

// find takes a long option by any start of its name that no other has, as git does.
func find(options []option, name string) (option, bool) {
	var starting []option
	for _, o := range options {
		if slices.Contains(o.names, name) {
			return o, true
		}
		if strings.HasPrefix(name, "--") && slices.ContainsFunc(o.names, func(full string) bool { return strings.HasPrefix(full, name) }) {
			starting = append(starting, o)
		}
	}
	if len(starting) != 1 {
		return option{}, false
	}
	return starting[0], true
}

func readArguments(syntax string, words []shell.Word) arguments {
	a, options := arguments{options: map[string]string{}, paths: -1}, readSyntax(syntax)
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		switch {
		case word.Text == "--":
			a.operands, a.paths = append(a.operands, words...), len(words)
			return a
		case strings.HasPrefix(word.Text, "--"):
			words = a.readLong(options, word.Text, words)
		case len(word.Text) > 1 && word.Text[0] == '-':
			words = a.readCluster(options, word.Text[1:], words)
		default:
			a.operands = append(a.operands, word)
		}
	}
	return a
}

func (a *arguments) readLong(options []option, text string, rest []shell.Word) []shell.Word {
	name, value, attached := strings.Cut(text, "=")
	if o, known := find(options, name); known {
		return a.set(o, value, attached, rest)
	}
	positive, isNegated := strings.CutPrefix(name, "--no-")
	o, known := find(options, "--"+positive)
	if !isNegated || !known {
		a.unknown = true
		return rest
	}
	delete(a.options, o.names[0])
	a.options["--no-"+o.names[0][2:]] = ""
	return rest
}

func (a *arguments) readCluster(options []option, letters string, rest []shell.Word) []shell.Word {
	for i := range len(letters) {
		o, known := find(options, "-"+letters[i:i+1])
		switch {
		case !known:
			a.unknown = true
		case o.valued || o.optional:
			return a.set(o, letters[i+1:], i+1 < len(letters), rest)
		default:
			a.options[o.names[0]] = ""
		}
	}
	return rest
}

func (a *arguments) set(o option, value string, attached bool, rest []shell.Word) []shell.Word {
	if o.valued && !attached && len(rest) > 0 {
		value, rest = rest[0].Text, rest[1:]
	}
	a.options[o.names[0]] = value
	return rest
}
