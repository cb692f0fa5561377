package checks

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed tools.txt
	toolsText string
	//go:embed launchers.txt
	launchersText string

	table = sync.OnceValue(func() *row { return readTable(launchersText + toolsText) })
)

// The rows that no command reaches by its name.
const (
	variablesRow  = "@variables"
	scriptArgsRow = "@script"
)

// row is a program or one of its sub-commands. The head of tools.txt explains its parts.
type row struct {
	name    string
	kinds   []string
	traits  map[string]string
	flags   map[string][]flag
	implies map[string][]string
	others  []string
	parent  *row
	subs    map[string]*row
}

type flag struct {
	name, class string
	takesValue  bool
	// values is a regular expression for the values that have this class; "" stands for all.
	values string
}

func newRow(name string, parent *row) *row {
	return &row{name: name, parent: parent, traits: map[string]string{}, flags: map[string][]flag{}, implies: map[string][]string{}, subs: map[string]*row{}}
}

func readTable(text string) *row {
	root := newRow("", nil)
	var current []*row
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		switch {
		case len(fields) == 0 || fields[0][0] == '#':
		case line[0] == '\t':
			for _, r := range current {
				r.addEntries(fields[0], fields[1:])
			}
		default:
			names, traits, _ := strings.Cut(line, "|")
			current = nil
			for name := range strings.SplitSeq(names, ";") {
				r := root.reach(strings.Fields(name))
				r.addTraits(strings.Fields(traits))
				current = append(current, r)
			}
		}
	}
	return root
}

// reach finds or makes the row at the end of some names, each of which may list its aliases.
func (r *row) reach(names []string) *row {
	for _, listed := range names {
		aliases := strings.Split(listed, ",")
		sub := r.subs[aliases[0]]
		if sub == nil {
			sub = newRow(strings.TrimSpace(r.name+" "+aliases[0]), r)
		}
		for _, alias := range aliases {
			r.subs[alias] = sub
		}
		r = sub
	}
	return r
}

func (r *row) addTraits(traits []string) {
	for _, trait := range traits {
		name, value, _ := strings.Cut(trait, "=")
		if slices.Contains(allKinds, name) {
			r.kinds = append(r.kinds, name)
		}
		r.traits[name] = value
	}
}

func (r *row) addEntries(class string, entries []string) {
	switch class {
	case "others":
		r.others = append(r.others, entries...)
	case "implies":
		for _, entry := range entries {
			goal, implied, _ := strings.Cut(entry, "=")
			r.implies[goal] = strings.Split(implied, ",")
		}
	default:
		for _, entry := range entries {
			listed, values, takesValue := strings.Cut(entry, "=")
			names := strings.Split(listed, ",")
			for _, name := range names {
				r.flags[name] = append(r.flags[name], flag{names[len(names)-1], class, takesValue, values})
			}
		}
	}
}

func (r *row) has(trait string) bool {
	_, has := r.traits[trait]
	return has
}

// inherits looks for a trait in the row and in those above it.
func (r *row) inherits(trait string) (value string, has bool) {
	for ; r != nil; r = r.parent {
		if value, has := r.traits[trait]; has {
			return value, true
		}
	}
	return "", false
}

// readings are the entries of a flag, in the row or in the nearest above it that has any.
func (r *row) readings(name string) []flag {
	for ; r != nil; r = r.parent {
		if found := r.flags[name]; found != nil {
			return found
		}
	}
	return nil
}

// classOf gives the class of the first entry that takes a value. A flag that takes none may be given one only if its entry says so.
func classOf(readings []flag, value string, hasValue bool) string {
	for _, reading := range readings {
		if reading.takesValue != hasValue {
			continue
		}
		// The table's test compiles every expression.
		if matches, _ := regexp.MatchString("^(?:"+reading.values+")$", value); matches || reading.values == "" {
			return reading.class
		}
	}
	return classUnknown
}
