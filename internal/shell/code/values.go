package code

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

type valueKind uint8

const (
	unknown valueKind = iota
	// reference is a dotted name that the code has not bound, such as os.path.join. Of a method, items holds the object.
	reference
	plainText
	pathObject
	// sourceFile and sinkFile are open files; text is the path.
	sourceFile
	sinkFile
	list
	// eachItem is the variable of a loop over items.
	eachItem
	// options are named values.
	options
	// routine is a function or a class that the code defines, and instance an object of such a class.
	routine
	instance
	fileTest
)

// value is what is known of an expression.
type value struct {
	kind valueKind
	text string
	// scratch says that it is a path in a temporary folder.
	scratch bool
	// chosen says that it depends on the arguments that the script was given.
	chosen bool
	items  []value
	named  map[string]value
}

// Untold stands for a part of a word that only a run would tell.
const Untold = "${untold}"

// maxText keeps a few doubling assignments from filling the memory.
const maxText = 2 << 20

// maxFlat bounds the words of a text or of several lists, and maxMade all that a program's values may take.
const (
	maxFlat, maxMade = 4096, 48 << 20
	itemBytes        = 64
)

// made gives a value that the program has worked out, or none if it has made too much.
func (r *reader) made(result value) value {
	r.madeBytes += len(result.text) + itemBytes*len(result.items)
	return r.ifAffordable(result)
}

func (r *reader) ifAffordable(v value) value {
	if r.madeBytes > maxMade && len(v.text)+itemBytes*len(v.items) > maxFlat {
		return value{chosen: v.chosen}
	}
	return v
}

func textOf(text string) value {
	if len(text) > maxText {
		return value{}
	}
	return value{kind: plainText, text: text}
}

func (v value) isText() bool { return v.kind == plainText || v.kind == pathObject }

func (v value) isKnownText() bool { return v.isText() && !strings.Contains(v.text, Untold) }

func (v value) isTrue() bool { return v.kind == reference && listed("true True TRUE T 1", v.text) }

// spelled is the value as a part of a text.
func (v value) spelled() string {
	if v.isText() {
		return v.text
	}
	return Untold
}

// ifSettled keeps a value that is the same with a call as without, as the home folder is.
func (v value) ifSettled() value {
	if v.isText() {
		return v
	}
	return value{}
}

var owners = map[valueKind]string{plainText: "<text>", pathObject: "<path>", sourceFile: "<file>", sinkFile: "<file>"}

// arguments are those of a call, or the items between brackets.
type arguments struct {
	items []value
	named map[string]value
}

func (a arguments) at(i int) value {
	if i < len(a.items) {
		return a.items[i]
	}
	return value{}
}

// option finds a named argument, also in an object of options.
func (a arguments) option(names ...string) (value, bool) {
	for _, name := range names {
		if found, has := a.named[name]; has {
			return found, true
		}
		for _, item := range a.items {
			if found, has := item.named[name]; has {
				return found, true
			}
		}
	}
	return value{}, false
}

// either gives the argument at a position, unless it is given by name.
func (a arguments) either(i int, names ...string) value {
	if found, has := a.option(names...); has {
		return found
	}
	return a.at(i)
}

func (a arguments) path() value { return a.either(0, "file", "path", "src") }

// concat joins two texts or two lists.
func concat(left, right value) value {
	const maxItems = 1024
	switch {
	case left.kind == list && right.kind != list:
		right.items = []value{{}}
		fallthrough
	case left.kind == list && len(left.items)+len(right.items) <= maxItems:
		return value{kind: list, items: slices.Concat(left.items[:min(len(left.items), maxItems)], right.items)}
	case !left.isText() && !right.isText():
		return value{}
	}
	joined := textOf(left.spelled() + right.spelled())
	joined.scratch = left.scratch || right.scratch
	return joined
}

func joinPath(kind valueKind, parts ...value) value {
	joined := value{kind: kind, text: "."}
	for i, part := range parts {
		joined.scratch = joined.scratch || part.scratch
		if i == 0 || (paths.IsAbs(part.text) && kind == pathObject) {
			joined.text = part.spelled()
			continue
		}
		joined.text += "/" + part.spelled()
		if len(joined.text) > maxText {
			return value{}
		}
	}
	return joined
}

var (
	percentField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z]`) })
	braceField   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^{}]*\}`) })
)

// fill puts values into the plain fields of a format, in order.
func fill(format value, field *regexp.Regexp, given arguments) value {
	if !format.isKnownText() || strings.Contains(format.text, "%%") || strings.Contains(format.text, "{{") {
		return value{}
	}
	filled := textOf("")
	fields := field.FindAllString(format.text, -1)
	for i, literal := range field.Split(format.text, -1) {
		filled = concat(filled, textOf(literal))
		switch {
		case i >= len(fields):
		case fields[i] == "%s" || fields[i] == "{}":
			filled = concat(filled, given.at(i))
		default:
			filled = concat(filled, given.named[strings.Trim(fields[i], "{}")])
		}
	}
	return filled
}

// compute gives the value of a call that does nothing to the world.
func (r *reader) compute(does action, given arguments) value {
	first := given.at(0)
	switch does {
	case "path":
		return joinPath(pathObject, given.items...)
	case "join":
		return joinPath(plainText, given.items...)
	case "same":
		return first
	case "parent":
		return parentOf(first)
	case "list":
		return value{kind: list, items: given.items}
	case "concat":
		joined := textOf("")
		for _, item := range given.items {
			joined = concat(joined, item)
		}
		return joined
	case "fields":
		if first.isText() && (len(given.items) == 1 || given.at(1).text == " ") {
			return fieldsOf(first.text)
		}
	case "replace", "replacefirst":
		return replaced(does, given)
	case "format":
		return fill(first, braceField(), arguments{given.items[1:], given.named})
	case "module":
		return moduleOf(first)
	case "env":
		if first.text == "HOME" || strings.EqualFold(first.text, "USERPROFILE") {
			return r.settled("home")
		}
	}
	return value{}
}

// settled gives the value of a name that needs no call.
func (r *reader) settled(does action) value {
	switch does {
	case "home":
		return pathOf(r.Home)
	case "cwd":
		return pathOf(r.cwd)
	case "script":
		return pathOf(r.Script)
	case "scriptdir":
		return pathOf(r.Cwd)
	case "temporary":
		return value{kind: pathObject, text: Untold, scratch: true}
	case "python":
		return textOf(Python)
	case "argv":
		argv := value{kind: list, items: []value{textOf(r.Script)}, chosen: true}
		for _, word := range r.Arguments {
			argv.items = append(argv.items, textOf(word))
		}
		return argv
	case "options":
		return value{chosen: true}
	}
	return value{}
}

func pathOf(known string) value {
	if known == "" {
		known = Untold
	}
	return value{kind: pathObject, text: known}
}

func parentOf(of value) value {
	if !of.isKnownText() {
		return value{scratch: of.scratch}
	}
	of.text = path.Dir(of.text)
	return of
}

func fieldsOf(text string) value {
	fields := value{kind: list}
	for field := range strings.FieldsSeq(text) {
		if len(fields.items) == maxFlat {
			break
		}
		fields.items = append(fields.items, textOf(strings.Trim(field, `"'`)))
	}
	return fields
}

func moduleOf(name value) value {
	if !name.isKnownText() {
		return value{}
	}
	_, bare, hasScheme := strings.Cut(name.text, ":")
	if !hasScheme {
		bare = name.text
	}
	return value{kind: reference, text: strings.ReplaceAll(bare, "/", ".")}
}

func replaced(does action, given arguments) value {
	text, from, to := given.at(0), given.at(1), given.at(2)
	// In some languages these stand for what was matched.
	hasReference := strings.Contains(to.text, "$&") || strings.Contains(to.text, "$$") || strings.Contains(to.text, `\0`)
	if !text.isKnownText() || !from.isKnownText() || !to.isKnownText() || hasReference {
		return value{}
	}
	count := strings.Count(text.text, from.text)
	if does == "replacefirst" {
		count = 1
	}
	if limit := given.either(3, "count"); len(given.items)+len(given.named) > 3 {
		number, err := strconv.Atoi(limit.text)
		if err != nil {
			return value{}
		}
		count = min(count, number)
	}
	if count*len(to.text) > maxText {
		return value{}
	}
	return textOf(strings.Replace(text.text, from.text, to.text, count))
}
