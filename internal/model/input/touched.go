package input

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Touched gathers what the calls name, the files of the event, the places of its change, and those that the rules gate noted for a result.
func (in *Input) Touched(layer string) policy.Touched {
	touched := policy.Touched{ByCall: map[int][]string{}, Words: map[int][]string{}}
	touched.Others = slices.Collect(maps.Keys(in.Evidence.Call[layer+":places"]))
	touched.Others = slices.AppendSeq(touched.Others, maps.Keys(in.Evidence.Session[layer+":lostPlaces"]))
	var calls []*shell.Call
	files := slices.Concat(in.Reads, in.Writes)
	if in.Shell != nil {
		calls = slices.Concat(in.Shell.Calls, in.Shell.Wrappers)
	}
	if in.Followed != nil {
		calls, files = append(calls, in.Followed.Calls...), slices.Concat(files, in.Followed.Reads, in.Followed.Writes)
	}
	for _, file := range files {
		touched.Others = append(touched.Others, file.Rel, file.RealRel)
	}
	for _, call := range calls {
		touched.ByCall[call.Seq], touched.Words[call.Seq] = in.namedBy(call), call.Args
	}
	if in.Tool != nil {
		touched.ByCall[0] = in.namedBy(&shell.Call{Cwd: in.Cwd})
	}
	for _, fact := range in.Facts {
		var need struct{ Kind, Each string }
		var value struct{ Places []string }
		if json.Unmarshal(fact.Need, &need) == nil && need.Kind == "change" && need.Each != "" && json.Unmarshal(fact.Value, &value) == nil {
			touched.Others = append(touched.Others, value.Places...)
		}
	}
	return touched
}

// namedBy gives a call's folder, and each of its words as a path from the checkout.
func (in *Input) namedBy(call *shell.Call) (named []string) {
	checkout, isOther := in.Checkouts[call.Cwd]
	if !isOther {
		checkout = in.Root
	}
	if checkout == "" || call.Cwd == "" {
		return nil
	}
	program, _, _ := strings.Cut(call.Text, " ")
	words := slices.Concat([]string{"."}, call.Operands, call.Values)
	if strings.Contains(program, "/") {
		words = append(words, strings.Trim(program, "'"))
	}
	for _, word := range words {
		// A test runner names a test as file::name.
		word, _, _ = strings.Cut(word, "::")
		if rel, isInside := paths.Rel(checkout, paths.Join(call.Cwd, word)); isInside && !strings.ContainsAny(word, "\n$`") {
			named = append(named, rel)
		}
	}
	return named
}

// WithPlaces gives a layer's policy as the gates saw it, with the rules that its `each` made for this input.
func (in *Input) WithPlaces(layer string, parsed *policy.Policy) *policy.Policy {
	wider, err := parsed.With(parsed.Instances(in.Touched(layer)))
	if err != nil {
		return parsed // The decision has failed, and says why.
	}
	return wider
}
