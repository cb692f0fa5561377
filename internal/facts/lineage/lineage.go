// Package lineage compares the receipts of a pipeline's actions with the files as they are now, all the way up a chain.
package lineage

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

// The kinds of Gap.
const (
	// Never says that the action has no complete receipt.
	Never = "never"
	// Input says that a file which it reads is not the one that its receipt has.
	Input = "input"
	// Unpinned is Input for a file that also differs from its pin.
	Unpinned = "unpinned"
	// Output says that a file which it wrote is not the one that its receipt has.
	Output = "output"
	// Stray says that a folder or glob has a file that the step does not write.
	Stray = "stray"
)

// Gap is a difference between the receipts and the disk, at the first action where it shows.
type Gap struct {
	Kind string `json:"kind"`
	// Command and Key are the action's, and absent for a stray file.
	Command string `json:"command,omitempty"`
	Key     string `json:"key,omitempty"`
	Step    string `json:"step,omitempty"`
	Path    string `json:"path,omitempty"`
	// Missing says that the file is gone, and Error why it cannot be hashed.
	Missing bool   `json:"missing,omitempty"`
	Error   string `json:"error,omitempty"`
}

// Walker answers for one moment: it reads each file and each receipt once.
type Walker struct {
	Register   *policy.Register
	Root, Home string
	Hasher     *hashing.Hasher
	Store      *store.Store
	// Late is set once there was no time to hash a file. The gaps then say nothing.
	Late error

	files    map[string]fileState
	receipts map[string]*Receipt
	inputs   map[*policy.Action][]Gap
	// released holds the receipts that only the ledger has, once it has been read.
	released []*ledger.Receipt
}

type fileState struct {
	sha256 string
	set    hashing.Set
	err    error
}

// Sources gives what keeps the files that an action takes from other steps from being current.
func (w *Walker) Sources(ctx context.Context, action *policy.Action) ([]Gap, error) {
	var gaps []Gap
	for _, file := range action.Files {
		if file.From == "" {
			continue
		}
		for _, name := range file.Names() {
			found, err := w.source(ctx, file.From, name)
			if err != nil {
				return nil, err
			}
			gaps = append(gaps, found...)
		}
	}
	return distinct(gaps), nil
}

// Own gives what keeps an action's own receipt from being current, and that receipt if it has one.
func (w *Walker) Own(ctx context.Context, action *policy.Action) (*Receipt, []Gap, error) {
	receipt, err := w.receipt(ctx, action)
	if err != nil {
		return nil, nil, err
	}
	gaps, err := w.inputGaps(ctx, action)
	for _, file := range action.Files {
		if file.Role == policy.RoleOutput && len(gaps) == 0 {
			gaps = w.compare(ctx, Output, action, file, receipt.outputs())
		}
	}
	return receipt, gaps, errors.Join(err, ctx.Err())
}

func (w *Walker) source(ctx context.Context, step, name string) (gaps []Gap, err error) {
	makers, err := w.latestMakers(ctx, w.Register.Makers(step, name))
	if err != nil {
		return nil, err
	}
	for _, output := range makers {
		found, err := w.inputGaps(ctx, output.Action)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			found = w.compare(ctx, Output, output.Action, policy.File{Path: output.Path}, w.receipts[output.Action.Key].outputs())
		}
		gaps = append(gaps, found...)
	}
	if len(gaps) == 0 {
		gaps = w.leftOver(ctx, step, name, makers[0].Action)
	}
	return gaps, ctx.Err()
}

// latestMakers keeps, of the actions that write the same path, the one that did so last.
func (w *Walker) latestMakers(ctx context.Context, outputs []policy.Output) (latest []policy.Output, err error) {
	positions := map[string]int{}
	for _, output := range outputs {
		receipt, err := w.receipt(ctx, output.Action)
		if err != nil {
			return nil, err
		}
		position, seen := positions[output.Path]
		switch {
		case !seen:
			positions[output.Path] = len(latest)
			latest = append(latest, output)
		case receipt.time() > w.receipts[latest[position].Action.Key].time():
			latest[position] = output
		}
	}
	return latest, nil
}

// leftOver finds what sound receipts do not account for: a file that their folder never had, or more files than they wrote.
func (w *Walker) leftOver(ctx context.Context, step, name string, maker *policy.Action) (gaps []Gap) {
	state := w.state(ctx, policy.File{Path: name})
	if state.err != nil {
		return []Gap{gapAt(Output, maker, name, state.err)}
	}
	for _, member := range state.set.Members {
		file := paths.Join(state.set.Base, member.Path)
		if rel, inside := paths.Rel(w.Root, file); inside && !paths.IsAbs(name) {
			file = rel
		} else if rel, inside := paths.Rel(w.Home, file); inside && strings.HasPrefix(name, "~") {
			file = "~/" + rel
		} else if rel, err := filepath.Rel(w.Root, file); err == nil && !paths.IsAbs(name) {
			file = filepath.ToSlash(rel)
		}
		if !slices.ContainsFunc(w.Register.Makers(step, file), func(output policy.Output) bool { return output.Holds(file) }) {
			gaps = append(gaps, Gap{Kind: Stray, Step: step, Path: file})
		}
	}
	return gaps
}

// inputGaps looks further up first, since an action cannot run again before those have.
func (w *Walker) inputGaps(ctx context.Context, action *policy.Action) ([]Gap, error) {
	if gaps, known := w.inputs[action]; known {
		return gaps, nil
	}
	gaps, err := w.Sources(ctx, action)
	if err != nil {
		return nil, err
	}
	if len(gaps) == 0 {
		gaps = w.ownInputGaps(ctx, action, w.receipts[action.Key])
	}
	if w.inputs == nil {
		w.inputs = map[*policy.Action][]Gap{}
	}
	w.inputs[action] = gaps
	return gaps, nil
}

func (w *Walker) ownInputGaps(ctx context.Context, action *policy.Action, receipt *Receipt) []Gap {
	if receipt == nil {
		return []Gap{gapAt(Never, action, "", nil)}
	}
	read := map[string]bool{}
	for _, file := range action.Files {
		if file.Role == policy.RoleOutput {
			continue
		}
		read[policy.KeyOf(file.Path)] = true
		if state := w.state(ctx, file); file.From == "" && (state.err != nil || state.sha256 != string(file.SHA256)) {
			return []Gap{gapAt(Unpinned, action, file.Path, state.err)}
		}
		if gaps := w.compare(ctx, Input, action, file, receipt.Inputs); gaps != nil {
			return gaps
		}
	}
	if len(read) != len(receipt.Inputs) {
		return []Gap{gapAt(Input, action, "", nil)}
	}
	return nil
}

func (w *Walker) compare(ctx context.Context, kind string, action *policy.Action, file policy.File, recorded map[string]string) []Gap {
	state := w.state(ctx, file)
	if state.err == nil && state.sha256 == recorded[policy.KeyOf(file.Path)] {
		return nil
	}
	return []Gap{gapAt(kind, action, file.Path, state.err)}
}

func gapAt(kind string, action *policy.Action, path string, cause error) Gap {
	gap := Gap{Kind: kind, Command: action.Command, Key: action.Key, Step: action.ID, Path: path, Missing: textfile.IsAbsent(cause)}
	if cause != nil && !gap.Missing {
		gap.Error = cause.Error()
	}
	return gap
}

func (w *Walker) state(ctx context.Context, file policy.File) fileState {
	key := file.Of + " " + file.Path
	if state, known := w.files[key]; known {
		return state
	}
	var state fileState
	if file.Members == nil {
		state.sha256, state.set, state.err = w.Hasher.Path(ctx, w.Root, w.Home, file.Path, nil)
	} else {
		state.set, state.err = w.Gathered(ctx, file)
		state.sha256 = store.Digest(state.set.Listing())
	}
	if backlog, isLate := errors.AsType[*hashing.Backlog](state.err); isLate {
		w.Late = backlog
	}
	if w.files == nil {
		w.files = map[string]fileState{}
	}
	w.files[key] = state
	return state
}

// Gathered gives the set of a file that stands for one path for each value of a param. It has no size and no time.
func (w *Walker) Gathered(ctx context.Context, file policy.File) (hashing.Set, error) {
	set := hashing.Set{Base: w.Root}
	for _, name := range slices.Sorted(slices.Values(file.Members)) {
		state := w.state(ctx, policy.File{Path: name})
		if state.err != nil {
			return set, state.err
		}
		set.Members = append(set.Members, hashing.Member{Path: name, SHA256: state.sha256})
	}
	return set, nil
}

func distinct(gaps []Gap) []Gap {
	seen := map[Gap]bool{}
	return slices.DeleteFunc(gaps, func(gap Gap) bool {
		isRepeated := seen[gap]
		seen[gap] = true
		return isRepeated
	})
}
