// Package options knows the spellings of programs' options and sub-commands.
package options

import (
	"slices"
	"strings"
)

// Value says whether an option takes one.
type Value int

// An optional value must be attached, as in -uno or --color=never.
const (
	None Value = iota
	Required
	Optional
)

// Option is one option, under all its names.
type Option struct {
	Names []string
	Value Value
	// Undoes names the option that this one switches off, as --no-force does --force.
	Undoes []string
}

// Name gives the one name by which a pattern asks for the option; "" for the zero Option.
func (o Option) Name() string {
	if len(o.Names) == 0 {
		return ""
	}
	return o.Names[len(o.Names)-1]
}

// Trait is something true of a command. The head of common.txt explains each.
type Trait string

// The traits.
const (
	Pathspecs   Trait = "pathspecs"
	abbreviates Trait = "abbreviates"
	negates     Trait = "negates"
	cmdlet      Trait = "cmdlet"
)

// implication says that a call with all of some options has some others too.
type implication struct{ given, implied []string }

// Command is a program or a sub-command. A nil Command knows nothing.
type Command struct {
	// Names are those that it goes by, its usual one first.
	Names []string
	// Default is the sub-command that runs when none is named.
	Default string

	options      []Option
	implications []implication
	traits       []Trait
	subs         table
}

// Has reports whether the command has a trait.
func (c *Command) Has(t Trait) bool { return c != nil && slices.Contains(c.traits, t) }

// IsCmdlet reports whether the command is PowerShell's.
func (c *Command) IsCmdlet() bool { return c.Has(cmdlet) }

// HasSubs reports whether any sub-command is known.
func (c *Command) HasSubs() bool { return c != nil && len(c.subs) > 0 }

// Sub gives a sub-command, or nil.
func (c *Command) Sub(name string) *Command {
	if c == nil {
		return nil
	}
	return c.subs.find(name)
}

// Find looks an option up by one of its names, or by a start that only it has, where the command takes those.
func (c *Command) Find(name string) (Option, bool) {
	if c == nil {
		return Option{}, false
	}
	if c.IsCmdlet() {
		return c.findParameter(strings.ToLower(name))
	}
	found, known := named(c.options, name)
	if known || !c.Has(abbreviates) || !strings.HasPrefix(name, "--") {
		return found, known
	}
	return abbreviated(c.options, name)
}

// findParameter prefers a cmdlet's own parameters to those that all have, as PowerShell does.
func (c *Command) findParameter(name string) (Option, bool) {
	all := slices.Concat(c.options, cmdlets().find(everyCmdlet).options)
	if found, known := named(all, name); known {
		return found, true
	}
	if found, known := abbreviated(c.options, name); known {
		return found, true
	}
	return abbreviated(all, name)
}

func named(options []Option, name string) (Option, bool) {
	for _, o := range options {
		if slices.Contains(o.Names, name) {
			return o, true
		}
	}
	return Option{}, false
}

func abbreviated(options []Option, start string) (Option, bool) {
	var fitting []Option
	for _, o := range options {
		if slices.ContainsFunc(o.Names, func(name string) bool { return strings.HasPrefix(name, start) }) {
			fitting = append(fitting, o)
		}
	}
	if len(fitting) != 1 {
		return Option{}, false
	}
	return fitting[0], true
}

// Complete adds to some options' names every other name of theirs, and those of the options that they amount to.
func (c *Command) Complete(names []string) []string {
	if c == nil {
		return names
	}
	for _, name := range names {
		names = c.with(names, name)
	}
	for _, rule := range c.implications {
		isLacking := slices.ContainsFunc(rule.given, func(name string) bool { return !slices.Contains(names, name) })
		if isLacking {
			continue
		}
		for _, name := range rule.implied {
			names = c.with(names, name)
		}
	}
	return names
}

func (c *Command) with(names []string, name string) []string {
	found, _ := named(c.options, name)
	for _, other := range found.Names {
		if !slices.Contains(names, other) {
			names = append(names, other)
		}
	}
	return names
}

// addOpposites gives each long option its --no- form, or the form without --no-.
func (c *Command) addOpposites() {
	for i, o := range c.options {
		if !strings.HasPrefix(o.Name(), "--") {
			continue
		}
		names := opposites(o.Name())
		if listed, known := named(c.options, names[len(names)-1]); known {
			c.options[i].Undoes = listed.Names
			continue
		}
		c.options[i].Undoes = names
		c.options = append(c.options, Option{Names: names, Undoes: o.Names})
	}
}

func opposites(long string) []string {
	negated := "--no-" + long[2:]
	if positive, isNegative := strings.CutPrefix(long, "--no-"); isNegative {
		return []string{negated, "--" + positive}
	}
	return []string{negated}
}
