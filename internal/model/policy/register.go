package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Register holds a policy's actions with their params filled in. Rego is shown only those that a call is about.
type Register struct {
	// All are in the policy's order.
	All []*Action
	// actions and checks are found by the Key of their commands, and commands by their words.
	actions  map[string]*Action
	checks   map[string]*Check
	commands map[string]string
	// globbed are the checks that have globs.
	globbed []string
	// steps holds the outputs of the actions with each id, and outputs those of all.
	steps   map[string]*outputs
	outputs *outputs
}

// Check is a command that some actions cite.
type Check struct {
	Command string `json:"command"`
	Key     string `json:"key"`
	// Expects are the texts that they look for in its output.
	Expects []string `json:"expects"`
	// Files are those that a pass vouches for.
	Files []File `json:"files"`
}

// KeyOf gives a short name for some texts. It is what key gives in Rego's package evidence.
func KeyOf(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return hex.EncodeToString(sum[:12])
}

// Action finds an action by the Key of its command; nil if there is none.
func (g *Register) Action(key string) *Action { return g.actions[key] }

// Check finds a check by the Key of its command; nil if there is none.
func (g *Register) Check(key string) *Check { return g.checks[key] }

// CommandOf gives the action's or check's command that has these words, or that is the only one of them; "" if there is none.
func (g *Register) CommandOf(words []string) string {
	if len(words) == 1 && (g.actions[KeyOf(words[0])] != nil || g.checks[KeyOf(words[0])] != nil) {
		return words[0]
	}
	return g.commands[strings.Join(words, "\x00")]
}

// ExpandedCheck gives the check whose globs a shell in dir has turned into these words; "" if there is none.
func (g *Register) ExpandedCheck(words []string, dir string) string {
	// A shell sorts the names by its locale.
	words = slices.Sorted(slices.Values(words))
	for _, command := range g.globbed {
		if slices.Equal(slices.Sorted(slices.Values(shell.GlobbedWords(command, dir))), words) {
			return command
		}
	}
	return ""
}

// Named gives the actions with an id, or the one with a command.
func (g *Register) Named(name string) []*Action {
	return slices.DeleteFunc(slices.Clone(g.All), func(action *Action) bool { return action.ID != name && action.Command != name })
}

func newRegister(r *reader, all []*Action) *Register {
	g := &Register{
		actions: map[string]*Action{}, checks: map[string]*Check{}, commands: map[string]string{}, steps: map[string]*outputs{}, outputs: &outputs{},
	}
	citing, warned := map[string][]*Action{}, map[int]bool{}
	for _, action := range all {
		if first := g.actions[action.Key]; first != nil {
			if !warned[action.Entry] && first.Entry != action.Entry {
				r.warnf(fmt.Sprintf("/actions/%d", action.Entry), "this action is never used: $.actions[%d] has the same command", first.Entry)
			}
			warned[action.Entry] = true
			continue
		}
		g.add(action)
		for _, assertion := range action.Assertions {
			citing[assertion.Command] = append(citing[assertion.Command], action)
		}
	}
	for _, command := range slices.Sorted(maps.Keys(citing)) {
		check := newCheck(command, citing[command])
		g.checks[check.Key] = check
		words := shell.LiteralWords(command)
		if words == nil && strings.ContainsAny(command, "*?[") {
			g.globbed, words = append(g.globbed, command), shell.GlobbedWords(command, "")
		}
		g.addWords(command, words)
	}
	g.outputs.sort()
	for _, step := range g.steps {
		step.sort()
	}
	g.checkSources(r)
	return g
}

func (g *Register) add(action *Action) {
	g.All, g.actions[action.Key] = append(g.All, action), action
	g.addWords(action.Command, shell.LiteralWords(action.Command))
	if g.steps[action.ID] == nil {
		g.steps[action.ID] = &outputs{}
	}
	g.steps[action.ID].add(action)
	g.outputs.add(action)
}

func (g *Register) addWords(command string, words []string) {
	key := strings.Join(words, "\x00")
	if key != "" && g.commands[key] == "" {
		g.commands[key] = command
	}
}

// newCheck binds a check to the files that all of its actions share, so that one changed sample does not stop it for the others.
// In the plugin's format it is bound to every file of theirs.
func newCheck(command string, citing []*Action) *Check {
	check := &Check{Command: command, Key: KeyOf(command), Files: []File{}}
	type identity struct {
		path, from string
		pin        looseText
	}
	citing = slices.Compact(citing)
	users, lastUser, expected := map[identity]int{}, map[identity]*Action{}, map[string]bool{}
	isPlain := !slices.ContainsFunc(citing, func(action *Action) bool { return !action.Plain })
	for _, action := range citing {
		for _, assertion := range action.Assertions {
			if assertion.Command == command {
				expected[assertion.OutputIncludes] = true
			}
		}
		for _, file := range action.Files {
			id := identity{file.Path, file.From, file.SHA256}
			if file.Role == RoleOutput || lastUser[id] == action {
				continue
			}
			users[id]++
			lastUser[id] = action
			if (isPlain && users[id] == 1) || (!isPlain && users[id] == len(citing)) {
				check.Files = append(check.Files, file)
			}
		}
	}
	check.Expects = slices.Sorted(maps.Keys(expected))
	return check
}

// checkSources reports, once for each written file, a from that could never hold.
func (g *Register) checkSources(r *reader) {
	feeds, reported := map[string]map[string]bool{}, map[[2]int]bool{}
	for _, action := range g.All {
		for _, file := range action.Files {
			at := [2]int{action.Entry, file.position}
			if file.From == "" || reported[at] {
				continue
			}
			problem := g.sourceProblem(file)
			if problem == "" && leadsTo(feeds, action.ID, file.From, map[string]bool{}) {
				problem = fmt.Sprintf("the step %q would wait for itself", action.ID)
			}
			if problem != "" {
				reported[at] = true
				r.errorf(fromPointer(r, at), "%s", problem)
				continue
			}
			if feeds[file.From] == nil {
				feeds[file.From] = map[string]bool{}
			}
			feeds[file.From][action.ID] = true
		}
	}
}

// fromPointer names the file itself unless it has a hash too: without its from it could not load, so that key must not be passed over.
func fromPointer(r *reader, at [2]int) string {
	pointer := fmt.Sprintf("/actions/%d/files/%d", at[0], at[1])
	if r.tree.Find(pointer+"/sha256") != nil {
		return pointer + "/from"
	}
	return pointer
}

func (g *Register) sourceProblem(file File) string {
	if g.steps[file.From] == nil {
		return fmt.Sprintf("from names %q, which is no action's id", file.From)
	}
	for _, name := range file.Names() {
		if len(g.Makers(file.From, name)) == 0 {
			return fmt.Sprintf("%s is not among the outputs of the step %q", name, file.From)
		}
	}
	return ""
}

func leadsTo(feeds map[string]map[string]bool, from, to string, seen map[string]bool) bool {
	if from == to {
		return true
	}
	seen[from] = true
	for next := range feeds[from] {
		if !seen[next] && leadsTo(feeds, next, to, seen) {
			return true
		}
	}
	return false
}
