package paper

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/facts/content"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Branch is one that a trigger acts on. Without a name it is a tag, a detached HEAD, or not known.
type Branch struct {
	Name      string `json:"name,omitempty"`
	IsDefault bool   `json:"isDefault,omitempty"`
	Unknown   bool   `json:"unknown,omitempty"`
}

// usualDefaults are taken for the default branch where no remote has said which that is.
var usualDefaults = []string{"main", "master", "trunk"}

// Branches gives those that a push goes to, and for any other call the one that is checked out when it runs.
func Branches(ctx context.Context, view content.View, line Line) (all []Branch, err error) {
	worlds, err := playLine(ctx, view, line, func(e event) bool { return !maySwitch(e.call) })
	if err != nil {
		return nil, err
	}
	for _, w := range worlds {
		found := w.branches(ctx)
		// Another program, such as `gh pr checkout`, has switched the branch.
		if slices.ContainsFunc(line.Calls, func(call *shell.Call) bool { return call.Git == nil && maySwitch(call) && w.precedes(call.Seq) }) {
			found = append(found, Branch{Unknown: true})
		}
		for _, branch := range found {
			if !slices.Contains(all, branch) {
				all = append(all, branch)
			}
		}
	}
	return all, nil
}

// maySwitch reports whether a call may check another branch out, or change where a push goes.
func maySwitch(call *shell.Call) bool {
	switch {
	case call == nil:
		return false
	case call.Git == nil:
		return len(call.Operands) > 1 && slices.Contains([]string{"gh", "glab"}, call.Program) && call.Operands[1] == "checkout"
	case call.Git.Command == "checkout":
		given := readArguments(checkoutSyntax, call.Git.Arguments)
		return given.paths < 0 && (len(given.operands) == 0 || !paths.Exists(paths.Join(call.Cwd, given.operands[len(given.operands)-1].Text)))
	}
	return slices.Contains([]string{"", "switch", "branch", "symbolic-ref", "bisect"}, call.Git.Command)
}

func (w *world) branches(ctx context.Context) (all []Branch) {
	if w.command() != "push" {
		name := branchOf(w.branch)
		return []Branch{{Name: name, IsDefault: slices.Contains(w.defaults(ctx, "origin"), name)}}
	}
	p := w.newPush(w.Trigger.Git)
	defaults := w.defaults(ctx, p.remote)
	for _, destination := range p.destinations(ctx) {
		name := branchOf(destination)
		all = append(all, Branch{name, slices.Contains(defaults, name), destination == ""})
	}
	if all == nil {
		return []Branch{{}}
	}
	return all
}

func (w *world) defaults(ctx context.Context, remote string) []string {
	head := remotes + remote + "/HEAD"
	if _, exists := w.refs[head]; exists {
		return []string{strings.TrimPrefix(w.view.FullName(ctx, head), remotes+remote+"/")}
	}
	return append(slices.Clone(usualDefaults), w.config.All("init.defaultBranch")...)
}

// destinations gives the full names of the refs that a push sets or deletes; "" for one that only a run would tell.
func (p *push) destinations(ctx context.Context) (all []string) {
	if p.Exact != nil {
		for _, exact := range p.Exact.Refs {
			all = append(all, exact.Destination)
		}
		return all
	}
	for _, u := range p.updates(ctx) {
		all = append(all, cmp.Or(u.destination, u.spelled))
	}
	return append(all, p.deleted()...)
}

// deleted gives the full names of the refs that a push deletes by name; "" for one that only a run would tell.
func (p *push) deleted() (all []string) {
	for _, refspec := range p.operands {
		name, isDeletion := strings.CutPrefix(strings.TrimPrefix(refspec.Text, "+"), ":")
		_, isTag := p.refs[tags+name]
		switch {
		case name == "" || (!isDeletion && !p.has("--delete")):
		case isTag && p.known[branches+name] == "":
			all = append(all, tags+name)
		default:
			all = append(all, spelledDestination(refspec))
		}
	}
	return all
}

// spelledDestination goes by a refspec's words alone.
func spelledDestination(refspec shell.Word) string {
	name := strings.TrimPrefix(refspec.Text[strings.LastIndexByte(refspec.Text, ':')+1:], "+")
	switch {
	case name == "HEAD" || name == "@" || (refspec.Dynamic && strings.ContainsAny(name, "$`)")):
		return ""
	case strings.HasPrefix(name, "refs/"):
		return name
	}
	return branches + name
}

// SpelledBranches is Branches where there is no repository to ask.
func SpelledBranches(call *shell.Call) (all []Branch) {
	if call.Git == nil || call.Git.Command != "push" {
		return []Branch{{}}
	}
	operands := readArguments(pushSyntax, call.Git.Arguments).operands
	for _, refspec := range operands[min(1, len(operands)):] {
		destination := spelledDestination(refspec)
		all = append(all, Branch{branchOf(destination), slices.Contains(usualDefaults, branchOf(destination)), destination == ""})
	}
	if all == nil {
		return []Branch{{}}
	}
	return all
}
