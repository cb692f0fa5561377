package facts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/stamp"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// These facts tell whether a write left a trace on the engine's disk. One that a tool makes elsewhere leaves none.
func init() {
	register(kind[stampsNeed, map[string]string]{
		name: "stamps", provide: stampFiles, Traits: Traits{OfCheckout: true},
		lookedFor: func(need stampsNeed, short func(string) string) string {
			return fmt.Sprintf("a trace of the write to %s", short(strings.Join(need.Paths[:min(len(need.Paths), 1)], "")))
		},
	})
	register(kind[plannedNeed, map[int]plannedWrite]{
		name: "write.planned", provide: planWrites, Traits: Traits{OfCheckout: true},
		lookedFor: func(plannedNeed, func(string) string) string { return "what the writes would do" },
	})
}

type stampsNeed struct{ Paths []string }

func stampFiles(_ context.Context, _ *Source, need stampsNeed) (map[string]string, error) {
	stamps := map[string]string{}
	for _, path := range need.Paths {
		stamps[path] = stamp.Text(path)
	}
	return stamps, nil
}

// plannedNeed names some of the input's writes by their positions.
type plannedNeed struct{ Writes []int }

type plannedWrite struct {
	// Stamp is the file's before the call.
	Stamp string `json:"stamp"`
	// Same says that the call would leave the file as it is: with the same bytes, or still absent.
	Same bool `json:"same,omitempty"`
	// Spelled says that a command line spells out text for the file.
	Spelled bool `json:"spelled,omitempty"`
	// Optional says that the write is in a script, or in a branch that a successful line need not take.
	Optional bool `json:"optional,omitempty"`
}

func planWrites(_ context.Context, s *Source, need plannedNeed) (map[int]plannedWrite, error) {
	planned := map[int]plannedWrite{}
	for position, file := range s.Input.Writes {
		if !slices.Contains(need.Writes, position) {
			continue
		}
		plan := plannedWrite{Stamp: stamp.Text(file.Real), Same: s.leavesAsItIs(file)}
		if line := s.Input.Shell; line != nil {
			plan.Spelled = line.Contents[file.Path] != ""
			plan.Optional = file.Perhaps || isOptional(line, file.Seq)
		}
		planned[position] = plan
	}
	return planned, nil
}

// isOptional goes by the call that a write belongs to. A redirect is numbered just before its call.
func isOptional(line *shell.Analysis, seq int) bool {
	for _, call := range line.Calls {
		if call.Seq >= seq {
			return call.Script != "" || (call.Skippable && call.Obstacle != "")
		}
	}
	return false
}

func (s *Source) leavesAsItIs(file input.File) bool {
	var writes []input.File
	for _, other := range s.Input.Writes {
		if _, isInside := paths.Rel(other.Path, file.Path); isInside && other.Op != shell.OpMkdir && other.Op != shell.OpAttribute {
			writes = append(writes, other)
		}
	}
	if len(writes) == 0 {
		return true
	}
	if writes[len(writes)-1].Op != shell.OpWrite {
		return !file.Exists
	}
	// What a line spells out says nothing of its further writes to the file.
	if s.Input.Shell != nil && len(writes) > 1 {
		return false
	}
	now, err := textfile.Read(file.Path, maxTextBytes)
	if err != nil || (s.Input.Shell == nil && !s.editsFit(file.Path, now)) {
		return false
	}
	then, err := s.written(file.Path)
	return err == nil && (then == now || (s.replacesText() && then == unixLines(now)))
}

// editsFit is false for an edit of text that the file lacks. If that succeeds, it has changed some other copy.
func (s *Source) editsFit(path, content string) bool {
	var err error
	for _, change := range s.Event.Tool.Changes {
		if paths.Expand(s.Input.Cwd, s.Input.Home, change.Path) != path {
			continue
		}
		if isReplacement(change) && !strings.Contains(unixLines(content), unixLines(*change.Old)) {
			return false
		}
		content, err = changed(content, err, change)
	}
	return true
}

func (s *Source) replacesText() bool { return slices.ContainsFunc(s.Event.Tool.Changes, isReplacement) }

func isReplacement(change event.Change) bool { return change.Content == nil && change.Old != nil }
