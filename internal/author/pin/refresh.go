package pin

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// Change is a file whose pin is new or different.
type Change struct {
	Path   string `json:"path"`
	Was    string `json:"was,omitempty"`
	SHA256 string `json:"sha256"`
}

// refresher hashes each path once.
type refresher struct {
	hash     func(path string) (string, error)
	sums     map[string]string
	changes  []Change
	reported map[Change]bool
	failures []error
	// values are the new hashes, by their places in the file.
	values map[string]any
}

// Refresh pins the files of the action at a position, or with -1 of all actions, as they are now.
// Its error names the files that cannot be hashed.
func (e *Editor) Refresh(position int, hash func(path string) (string, error)) ([]Change, error) {
	r := &refresher{hash: hash, sums: map[string]string{}, reported: map[Change]bool{}, values: map[string]any{}}
	for i, action := range e.actions() {
		if position >= 0 && i != position {
			continue
		}
		var params policy.Params
		if json.Unmarshal(action.Params, &params) != nil {
			params = nil // The policy ignores params of another form, or reports them.
		}
		for j, file := range action.Files {
			if file.Role != policy.RoleOutput && (file.From == nil || file.SHA256 != nil) {
				r.refresh(fmt.Sprintf("/actions/%d/files/%d/sha256", i, j), file, params)
			}
		}
		for j, ruling := range action.Rulings {
			r.refresh(fmt.Sprintf("/actions/%d/rulings/%d/sha256", i, j), File{Path: ruling.Path, SHA256: ruling.SHA256}, nil)
		}
	}
	const failuresShown = 20
	if more := len(r.failures) - failuresShown; more > 0 {
		r.failures = append(r.failures[:failuresShown], fmt.Errorf("and %d more", more))
	}
	if e.err == nil && r.failures == nil {
		e.err = e.file.SetAll(r.values)
	}
	return r.changes, errors.Join(r.failures...)
}

func (r *refresher) refresh(pointer string, file File, params policy.Params) {
	names := params.Expand(file.Path)
	byPath, isObject := file.SHA256.(map[string]any)
	if !isObject {
		byPath = map[string]any{file.Path: file.SHA256}
	}
	fresh, differs := map[string]string{}, false
	for _, name := range names {
		was, _ := byPath[name].(string)
		fresh[name] = r.sum(name)
		if strings.EqualFold(fresh[name], was) {
			continue
		}
		differs = true
		if change := (Change{name, was, fresh[name]}); !r.reported[change] {
			r.changes, r.reported[change] = append(r.changes, change), true
		}
	}
	switch sum, isSingle := fresh[file.Path]; {
	case !differs && len(fresh) == len(byPath):
	case isSingle:
		r.values[pointer] = sum
	default:
		r.values[pointer] = fresh
	}
}

func (r *refresher) sum(path string) string {
	if sum, hashed := r.sums[path]; hashed {
		return sum
	}
	sum, err := r.hash(path)
	if err != nil {
		r.failures = append(r.failures, fmt.Errorf("%s cannot be pinned: %w", path, err))
	}
	r.sums[path] = sum
	return sum
}
