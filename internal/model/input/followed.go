package input

import (
	"slices"

	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Followed is what recipes do. Each Seq lies between the Seq and the Last of the line's call that runs the recipe.
type Followed struct {
	Calls  []*shell.Call `json:"calls"`
	Reads  []File        `json:"reads,omitempty"`
	Writes []File        `json:"writes,omitempty"`
}

// Around gives the calls, in order, and the writes of the line that has a call. Those of recipes are among them if it is in one.
func (in *Input) Around(seq int) (calls []*shell.Call, writes []File) {
	calls, writes = slices.Concat(in.Shell.Calls, in.Shell.Wrappers), in.Writes
	if in.Followed != nil && slices.ContainsFunc(in.Followed.Calls, func(call *shell.Call) bool { return call.Seq == seq }) {
		calls, writes = append(calls, in.Followed.Calls...), slices.Concat(writes, in.Followed.Writes)
	}
	slices.SortFunc(calls, func(a, b *shell.Call) int { return a.Seq - b.Seq })
	return calls, writes
}
