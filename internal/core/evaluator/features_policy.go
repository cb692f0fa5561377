package evaluator

import (
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// These features look a call up in the index of a layer's policy.

// registered looks for an action, or for an action's check anywhere in the line.
func (s *subject) registered(string) bool {
	if s.Shell == nil {
		return false
	}
	index := &s.layer.Policy.Index
	_, isAction := index.Actions[s.Tool.Command]
	return isAction || index.Assertions[s.Tool.Command] != nil ||
		s.anyCall(func(call *shell.Call) bool { return index.Assertions[call.Text] != nil })
}

func (s *subject) protected(string) bool {
	protects := func(text string) bool {
		return slices.ContainsFunc(s.layer.Policy.Protect, func(word string) bool { return strings.Contains(text, word) })
	}
	return s.Shell != nil && (protects(s.Tool.Command) || s.anyCall(func(call *shell.Call) bool {
		plain := call.Program + " " + strings.Join(call.Args, " ")
		return (call.Text != s.Tool.Command && protects(call.Text)) || (plain != s.Tool.Command && protects(plain))
	}))
}

// watchedCall looks for a check, or for a call that has a pattern's program and may have its first sub-command.
func (s *subject) watchedCall(string) bool {
	index := &s.layer.Policy.Index
	return s.anyCall(func(call *shell.Call) bool {
		watched := func(program string) bool {
			return anyOf(index.Commands[strings.ToLower(program)], func(watch *policy.CommandWatch) bool {
				wanted := watch.Pattern.Subcommands
				return len(wanted) == 0 || len(call.Dynamic) > 0 ||
					slices.ContainsFunc(call.Operands, func(operand string) bool { return strings.TrimPrefix(operand, "./") == wanted[0] })
			})
		}
		wrapped := func(operand string) bool {
			return watched(strings.TrimSuffix(operand[strings.LastIndexByte(operand, '/')+1:], ".exe"))
		}
		return index.Checks[call.Text] != nil || call.Program == "" || watched(call.Program) || watched(call.Family) || watched(call.Runs) ||
			(call.MayWrap && slices.ContainsFunc(call.Operands, wrapped))
	})
}

func (s *subject) watchedFile(string) bool {
	watched := func(files []input.File, watches []policy.GlobWatch) bool {
		return anyOf(files, func(f *input.File) bool {
			return anyOf(watches, func(watch *policy.GlobWatch) bool {
				return f.Recursive || f.Dynamic || watch.Glob.Up > 0 || s.layer.mayMatch(watch.Glob.Regexp, f.Path, f.Real, f.Rel, f.RealRel)
			})
		})
	}
	index := &s.layer.Policy.Index
	return watched(s.Reads, index.Reads) || watched(s.Writes, index.Writes)
}

func (s *subject) watchedTool(string) bool {
	return s.Tool != nil && anyOf(s.layer.Policy.Index.Tools, func(watch *policy.GlobWatch) bool {
		return s.layer.mayMatch(watch.Glob.Regexp, s.Tool.Name)
	})
}

// newWork looks for what a finish rule has yet to note: a checkout without a baseline, or a sub-agent that has not written.
func (s *subject) newWork(string) bool {
	finishes, baselines := s.layer.Policy.Index.Finishes, s.Evidence.Session[s.layerName+":baselines"]
	unseen := func(checkout string) bool {
		for key := range finishes {
			if checkout != "" && baselines[key+":"+checkout] == nil {
				return true
			}
		}
		return false
	}
	for _, checkout := range s.Checkouts {
		if unseen(checkout) {
			return true
		}
	}
	mayWrite := len(s.Writes) > 0 || s.anyCall(func(call *shell.Call) bool { return call.MayWrite })
	return unseen(s.Root) || anyOf(s.Writes, func(f *input.File) bool { return unseen(f.Checkout) }) ||
		(len(finishes) > 0 && mayWrite && s.Agent != nil && s.Evidence.Agent["finish"]["wrote"] == nil)
}
