package evaluator

import (
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// subject is what a route's features are looked for in.
type subject struct {
	*input.Input
	bundle *Bundle
	layers Layers
	// layer is set for a gate that runs once for each.
	layer     *Layer
	layerName string
}

// features are an index, and make no verdict: one may hold where its gate then finds nothing, never the other way round.
// TestRoutesSkipOnlyIdleGates holds them to that.
var features = map[string]func(s *subject, argument string) bool{
	"noTool": func(s *subject, _ string) bool { return s.Tool == nil },
	"tool":   func(s *subject, kind string) bool { return s.Tool != nil && string(s.Tool.Kind) == kind },
	"byUser": func(s *subject, _ string) bool { return s.Source == event.SourceUser },
	"subAgent": func(s *subject, _ string) bool {
		return s.Agent != nil || (s.Tool != nil && s.Tool.Kind == event.KindAgent)
	},
	"agentHas":    func(s *subject, section string) bool { return s.Evidence.Agent[section] != nil },
	"noted":       (*subject).noted,
	"brokenLayer": (*subject).brokenLayer,
	"answerGate":  func(s *subject, _ string) bool { return s.Settings.AnswerGate != "" || s.anyLayerHas("answers") },
	"policyHas":   (*subject).anyLayerHas,
	"sectionHas":  (*subject).sectionHas,

	"code":          func(s *subject, _ string) bool { return s.Shell != nil && len(s.Shell.Code) > 0 },
	"mentions":      (*subject).mentions,
	"listedProgram": (*subject).listedProgram,

	"writes": func(s *subject, _ string) bool { return len(s.Writes) > 0 },
	"deletesTree": func(s *subject, _ string) bool {
		return anyOf(s.Writes, func(f *input.File) bool { return f.Op == shell.OpDelete && f.Recursive })
	},
	"writesMarkdown": func(s *subject, _ string) bool {
		return anyOf(s.Writes, func(f *input.File) bool { return isMarkdown(f.Path) || isMarkdown(f.Real) })
	},
	"showsFile": func(s *subject, _ string) bool {
		return anyOf(s.Reads, func(f *input.File) bool { return f.Shown && f.Exists && !f.IsDir })
	},
	"readsPathWith": func(s *subject, text string) bool {
		return anyOf(s.Reads, func(f *input.File) bool { return strings.Contains(f.Path, text) })
	},

	"registered":  (*subject).registered,
	"protected":   (*subject).protected,
	"watchedCall": (*subject).watchedCall,
	"watchedFile": (*subject).watchedFile,
	"watchedTool": (*subject).watchedTool,
	"newWork":     (*subject).newWork,
}

// has takes a feature that it does not know, as in a later release's bundle, to be there.
func (s *subject) has(feature string) bool {
	name, argument, _ := strings.Cut(feature, ":")
	test := features[name]
	return test == nil || test(s, argument)
}

func anyOf[T any](list []T, test func(*T) bool) bool {
	for i := range list {
		if test(&list[i]) {
			return true
		}
	}
	return false
}

func (s *subject) anyCall(test func(*shell.Call) bool) bool {
	return s.Shell != nil && (slices.ContainsFunc(s.Shell.Calls, test) || slices.ContainsFunc(s.Shell.Wrappers, test))
}

func isMarkdown(file string) bool { return strings.EqualFold(path.Ext(file), ".md") }

// noted looks for a section of the call's evidence, with or without a layer's name before it.
func (s *subject) noted(section string) bool {
	return s.Evidence.Call[section] != nil || s.Evidence.Call[s.layerName+":"+section] != nil
}

func (s *subject) brokenLayer(string) bool {
	return anyOf(s.Layers, func(layer *input.Layer) bool { return layer.State != input.LayerOK })
}

func (s *subject) anyLayerHas(section string) bool {
	for _, layer := range s.layers {
		if layer.has(section) {
			return true
		}
	}
	return false
}

// sectionHas looks for a key in a section of the layer's policy, as in "artifact.claimGate".
func (s *subject) sectionHas(keys string) bool { return s.layer.has(keys) }

func (s *subject) mentions(word string) bool {
	return s.anyCall(func(call *shell.Call) bool {
		return strings.Contains(strings.ToLower(call.Text), word) || strings.Contains(strings.ToLower(call.Program), word)
	})
}

// listedProgram looks for a call of a program in the rows of a built-in table.
func (s *subject) listedProgram(table string) bool {
	return s.anyCall(func(call *shell.Call) bool {
		program := strings.ToLower(call.Program)
		return slices.ContainsFunc(s.bundle.programs[table], func(listed string) bool { return strings.ToLower(listed) == program })
	})
}
