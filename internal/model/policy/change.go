package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// ChangeQuery is what a rule asks about a trigger's change. Rego hands it to the fact "change".
type ChangeQuery struct {
	// Tests are put to each changed file. Their names are those of the rule's conditions and requirements, "finish" and "within".
	Tests map[string]FileTest `json:"tests"`
	// Each is the glob whose folders and files in the change are wanted.
	Each string `json:"each,omitempty"`
	// Folders leaves out files, for a rule that looks inside its places. Present leaves out what the change deletes, for one with a check.
	Folders bool `json:"folders,omitempty"`
	Present bool `json:"present,omitempty"`
}

// FileTest is passed by a file that has all that is set.
type FileTest struct {
	Path    []string `json:"path,omitempty"`
	Op      []string `json:"op,omitempty"`
	Adds    string   `json:"adds,omitempty"`
	Removes string   `json:"removes,omitempty"`
}

// changeQuery gives nil for a rule that does not look at the change.
func (r *Rule) changeQuery() *ChangeQuery {
	query := &ChangeQuery{Tests: map[string]FileTest{}}
	r.eachGroup(func(name string, group *Conditions) {
		if len(group.Path)+len(group.Op)+len(group.Adds)+len(group.Removes) > 0 {
			query.Tests[name] = FileTest{group.Path, group.Op, group.Adds, group.Removes}
		}
		if len(group.Changed) > 0 {
			query.Tests[name+"/changed"] = FileTest{Path: withFolders(group.Changed)}
		}
	})
	for i, requirement := range r.Require {
		if len(requirement.Changed) > 0 {
			query.Tests[fmt.Sprintf("require/%d", i)] = FileTest{Path: withFolders(requirement.Changed)}
		}
	}
	switch {
	case len(query.Tests) == 0 && !r.isTemplate():
		return nil
	case r.isTemplate():
		query.Tests, query.Each = map[string]FileTest{}, CleanGlob(r.Each)
		query.Folders = r.looksInside
		query.Present = slices.ContainsFunc(r.Require, func(q Requirement) bool { return q.Passed != nil })
	case r.Place != "":
		query.Tests["within"] = FileTest{Path: []string{escapeGlob(r.Place) + "/**"}}
	}
	if len(r.When.Finish) > 0 {
		query.Tests["finish"] = FileTest{Path: withFolders(r.When.Finish)}
	}
	return query
}

// withFolders lets a plain name stand for a folder too, as it does among bound files.
func withFolders(globs []string) (all []string) {
	for _, glob := range globs {
		glob = CleanGlob(glob)
		if !strings.ContainsAny(glob, "*?[{") {
			glob = path.Join(glob, "**")
		}
		all = append(all, glob)
	}
	return all
}

// watchedAtFinish gives the files whose state a finish compares: those of `finish` and of `changed`. And it gives the patterns of lines.
func (r *Rule) watchedAtFinish() (globs, lines []string) {
	globs = slices.Clone(r.When.Finish)
	r.eachGroup(func(_ string, group *Conditions) {
		globs = append(globs, group.Changed...)
		lines = append(lines, group.Adds, group.Removes)
	})
	for _, requirement := range r.Require {
		globs = append(globs, requirement.Changed...)
	}
	if r.isTemplate() {
		globs = widened(TreeGlobs, globs, CleanGlob(r.Each))
	}
	slices.Sort(lines)
	return globs, slices.DeleteFunc(slices.Compact(lines), func(pattern string) bool { return pattern == "" })
}
