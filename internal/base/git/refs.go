package git

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// Ref is a branch, a tag or a remote's branch.
type Ref struct {
	// Commit is "" for a tag of something else.
	Commit    string
	Annotated bool
}

// Refs gives them all, by their full names.
func (r *Repository) Refs(ctx context.Context) (map[string]Ref, error) {
	output, err := r.run(ctx, nil, "for-each-ref", "--format=%(refname) %(objecttype) %(objectname) %(*objecttype) %(*objectname)")
	refs := map[string]Ref{}
	for line := range strings.Lines(output) {
		fields := strings.Fields(line)
		name, kind, id := fields[0], fields[len(fields)-2], fields[len(fields)-1]
		if kind != "commit" {
			// Older versions of git peel a tag of a tag only once.
			id = r.Commit(ctx, id)
		}
		refs[name] = Ref{id, fields[1] == "tag"}
	}
	return refs, err
}

// Branch gives the full name of the one that is checked out; "" for a detached HEAD.
func (r *Repository) Branch(ctx context.Context) string {
	output, _ := r.run(ctx, nil, "symbolic-ref", "-q", "HEAD")
	return strings.TrimSpace(output)
}

// Commit gives the one that a revision names; "" if there is none.
func (r *Repository) Commit(ctx context.Context, revision string) string {
	if strings.HasPrefix(revision, "-") {
		return ""
	}
	output, _ := r.run(ctx, nil, "rev-parse", "-q", "--verify", revision+"^{commit}")
	return strings.TrimSpace(output)
}

// FullName gives the ref that a revision such as @{-1} stands for; "" if it is none.
func (r *Repository) FullName(ctx context.Context, revision string) string {
	output, _ := r.run(ctx, nil, "rev-parse", "-q", "--verify", "--symbolic-full-name", revision)
	return strings.TrimSpace(output)
}

// Beyond gives the commits that some tips have and the known commits lack, and their nearest ancestors that are known.
func (r *Repository) Beyond(ctx context.Context, tips, known []string) (fresh map[string]bool, boundary []string, err error) {
	var question bytes.Buffer
	for _, id := range tips {
		question.WriteString(id + "\n")
	}
	for _, id := range known {
		question.WriteString("^" + id + "\n")
	}
	output, err := r.run(ctx, question.Bytes(), "rev-list", "--boundary", "--stdin")
	fresh = map[string]bool{}
	for line := range strings.FieldsSeq(output) {
		if id, isBoundary := strings.CutPrefix(line, "-"); isBoundary {
			boundary = append(boundary, id)
		} else {
			fresh[id] = true
		}
	}
	return fresh, boundary, err
}

// LastCommitted gives when a file was last changed in the history of HEAD; the zero time if never.
func (r *Repository) LastCommitted(ctx context.Context, path string) time.Time {
	output, _ := r.run(ctx, nil, "rev-list", "-1", "--timestamp", "HEAD", "--", path)
	stamp, _, _ := strings.Cut(output, " ")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}

// HasHook reports whether the repository has one of some hooks.
func (r *Repository) HasHook(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return paths.Exists(paths.Join(r.HooksDir(), name)) })
}

// HooksDir is where git looks for the hooks.
func (r *Repository) HooksDir() string {
	if dir := r.Config.Get("core.hooksPath"); dir != "" {
		return paths.Expand(r.Top, r.home, dir)
	}
	return paths.Join(r.Common, "hooks")
}
