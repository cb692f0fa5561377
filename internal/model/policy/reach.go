package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Futile is a condition that can never hold for what its rule is about.
type Futile struct {
	// Pointer is a JSON Pointer from the rule, as if the conditions stood in a list.
	Pointer, Why string
}

// reach is what the triggers of a `when` can have.
type reach struct {
	When
	patterns []shell.Pattern
}

// Futiles lists a rule's.
func (r *Rule) Futiles() (all []Futile) {
	triggers := reach{r.When, place{reader: &reader{}}.commandPatterns(r.When.Command)}
	r.eachGroup(func(name string, group *Conditions) {
		for _, kind := range conditionKinds {
			if kind.entries(group) == nil {
				continue
			}
			if why := triggers.whyNever(kind, group); why != "" {
				all = append(all, Futile{"/" + name + "/" + kind.key, why})
			}
		}
	})
	return all
}

func (t reach) some(is func(shell.Pattern) bool) bool { return slices.ContainsFunc(t.patterns, is) }

func isGit(commands ...string) func(shell.Pattern) bool {
	return func(p shell.Pattern) bool {
		return strings.EqualFold(p.Program, "git") && (len(commands) == 0 || len(p.Subcommands) == 0 || slices.Contains(commands, p.Subcommands[0]))
	}
}

// anyCall says that any command may match, through a file or a tool.
func (t reach) anyCall() bool { return len(t.Read)+len(t.Write)+len(t.Tool) > 0 }

func (t reach) hasChange() bool { return len(t.Finish) > 0 || t.some(isGit("commit", "push")) }

// whyNever gives "" for a condition that may hold.
func (t reach) whyNever(kind conditionKind, c *Conditions) string {
	switch {
	case kind.of == ofCall && !t.anyCall() && len(t.patterns) == 0:
		return "the rule is about no shell command"
	case kind.key == "command" && !t.anyCall() && !t.overlaps(c.Command):
		return `no call fits both it and a pattern of "when"`
	case kind.of == ofFile:
		return t.whyNoFile(kind.key, c)
	case kind.of == ofLines:
		return t.whyNoLines(kind.key, c)
	case len(t.Tool) > 0:
		return ""
	case kind.of == ofMessage && !t.some(shell.Pattern.MayHaveMessage):
		return "only a command that makes a commit, a tag, a pull request, an issue or a comment has a message"
	case kind.of == ofArguments && len(t.Agent) == 0:
		return `only a rule about a "tool" sees arguments; for a command use "matches", and for a file "path" or "adds"`
	case kind.of == ofGitCall && !t.some(isGit()):
		return "it is about a call of git"
	}
	return ""
}

func (t reach) whyNoFile(key string, c *Conditions) string {
	namesFiles := func(p shell.Pattern) bool { return len(p.Subcommands) == 0 || !isGit("commit", "push")(p) }
	switch {
	case !t.anyCall() && !t.hasChange() && len(t.patterns) == 0:
		return "the rule is about no file"
	case key == "op" && len(t.Tool)+len(t.patterns) == 0:
		return t.whyNoOp(c.Op)
	case (key == "earlier" || key == "recursive") && !t.anyCall() && !t.some(namesFiles):
		return "it is about a file of a call, not about one of a commit, a push or a finish"
	}
	return ""
}

func (t reach) whyNoLines(key string, c *Conditions) string {
	switch {
	case len(t.Write)+len(t.Tool) == 0 && !t.hasChange() && !t.some(shell.Pattern.MaySpellOutText):
		return "only a write, a commit, a push or a finish has lines"
	case len(c.Op) > 0 && !slices.Contains(c.Op, "edit") && !slices.Contains(c.Op, lineMakers[key]):
		return fmt.Sprintf("to %s a file %s no line", listed(c.Op, "or"), key)
	}
	return ""
}

// lineMakers gives the op, besides an edit, that adds or removes lines.
var lineMakers = map[string]string{"adds": "create", "removes": "delete"}

func (t reach) whyNoOp(ops []string) string {
	reads, writes := slices.Contains(ops, "read"), slices.ContainsFunc(ops, func(op string) bool { return op != "read" })
	switch {
	case (reads && len(t.Read) > 0) || (writes && len(t.Write)+len(t.Finish) > 0):
		return ""
	case writes:
		return "the rule is about no write"
	}
	return "the rule is about no read"
}

// overlaps reports whether some call can fit both one of some patterns and one of the `when`.
func (t reach) overlaps(sources []string) bool {
	return slices.ContainsFunc(place{reader: &reader{}}.commandPatterns(sources), func(own shell.Pattern) bool {
		return t.some(func(other shell.Pattern) bool {
			// An interpreter or an unknown program may run the other, and only a first sub-command has a fixed place.
			if !strings.EqualFold(own.Program, other.Program) {
				return !own.IsKnownProgram() || !other.IsKnownProgram()
			}
			return !isGit()(own) || len(own.Subcommands) == 0 || len(other.Subcommands) == 0 || own.Subcommands[0] == other.Subcommands[0]
		})
	})
}
