package options

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed common.txt
	commonText string
	//go:embed git.txt
	gitText string
	//go:embed gnu.txt
	gnuText string
	//go:embed powershell.txt
	powerShellText string
	//go:embed windows.txt
	windowsText string

	programs = sync.OnceValue(func() table { return readTable(commonText, gitText, gnuText) })
	cmdlets  = sync.OnceValue(func() table { return readTable(powerShellText, windowsText) })
)

// everyCmdlet names the row of the parameters that all cmdlets have.
const everyCmdlet = "*"

// Program gives what is known of a program's options, or nil.
func Program(name string) *Command { return programs().find(name) }

// Cmdlet gives what is known of a cmdlet, by its name or an alias, or nil.
// One that is only written like a cmdlet, as Verb-Noun, has the parameters that all have.
func Cmdlet(name string) *Command {
	if known := cmdlets().find(strings.ToLower(name)); known != nil && name != everyCmdlet {
		return known
	}
	verb, noun, _ := strings.Cut(name, "-")
	if !isCapitalised(verb) || !isCapitalised(noun) {
		return nil
	}
	return &Command{Names: []string{strings.ToLower(name)}, traits: []Trait{cmdlet}}
}

func isCapitalised(text string) bool { return text != "" && 'A' <= text[0] && text[0] <= 'Z' }

// entry holds a command's rows as text until a call needs them, since most calls need few.
type entry struct {
	names, rows []string
	subs        table
	command     func() *Command
}

type table map[string]*entry

func (t table) find(name string) *Command {
	if t[name] == nil {
		return nil
	}
	return t[name].command()
}

func readTable(texts ...string) table {
	root := table{}
	for _, text := range texts {
		for line := range strings.Lines(strings.ReplaceAll(text, "\n\t", " ")) {
			path, row, isRow := strings.Cut(line, "|")
			if isRow && line[0] != '#' {
				root.add(strings.Fields(path), row)
			}
		}
	}
	return root
}

func (t table) add(path []string, row string) {
	names := strings.Split(path[0], ",")
	e := t[names[0]]
	if e == nil {
		e = &entry{subs: table{}}
		e.command = sync.OnceValue(e.read)
	}
	for _, name := range names {
		if t[name] != e {
			t[name], e.names = e, append(e.names, name)
		}
	}
	if len(path) > 1 {
		e.subs.add(path[1:], row)
		return
	}
	e.rows = append(e.rows, row)
}

func (e *entry) read() *Command {
	c := &Command{Names: e.names, subs: e.subs}
	for _, row := range e.rows {
		listed, facts, _ := strings.Cut(row, "|")
		for text := range strings.FieldsSeq(listed) {
			c.options = append(c.options, readOption(text))
		}
		for fact := range strings.FieldsSeq(facts) {
			c.readFact(fact)
		}
	}
	if c.Has(negates) {
		c.addOpposites()
	}
	return c
}

func readOption(text string) Option {
	o := Option{Names: strings.Split(strings.TrimRight(text, "=?"), ",")}
	switch text[len(text)-1] {
	case '=':
		o.Value = Required
	case '?':
		o.Value = Optional
	}
	return o
}

func (c *Command) readFact(fact string) {
	left, right, implies := strings.Cut(fact, ">")
	switch key, value, _ := strings.Cut(fact, "="); {
	case implies:
		left, isMutual := strings.CutSuffix(left, "<")
		given, implied := strings.Split(left, "+"), strings.Split(right, "+")
		c.implications = append(c.implications, implication{given, implied})
		if isMutual {
			c.implications = append(c.implications, implication{implied, given})
		}
	case key == "default":
		c.Default = value
	case key == "is":
		c.Names = slices.Concat([]string{value}, c.Names)
	default:
		c.traits = append(c.traits, Trait(fact))
	}
}
