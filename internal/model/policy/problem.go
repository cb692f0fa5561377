package policy

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skillgate-dev/skillgate/internal/base/validation"
)

// Problem is something wrong with a layer.
type Problem struct {
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
	// Path is the JSON path of the value, such as $.actions[0].command.
	Path    string `json:"path,omitempty"`
	Message string `json:"message"`
	// Warning says that the layer loads all the same.
	Warning bool `json:"warning,omitempty"`
}

func (p Problem) String() string {
	place := p.File
	if p.Line > 0 {
		place += fmt.Sprintf(":%d", p.Line)
	}
	if p.Path != "" {
		place += ": " + p.Path
	}
	return place + ": " + p.Message
}

// Problems is the error of a layer that does not load.
type Problems []Problem

const problemsShown = 5

func (p Problems) Error() string {
	var lines []string
	for _, problem := range p {
		if !problem.Warning {
			lines = append(lines, problem.String())
		}
	}
	if more := len(lines) - problemsShown; more > 0 {
		lines = append(lines[:problemsShown], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "; ")
}

// HasError reports whether any is more than a warning.
func (p Problems) HasError() bool {
	return slices.ContainsFunc(p, func(problem Problem) bool { return !problem.Warning })
}

// reader collects the problems of one policy.json while its sections are normalised.
type reader struct {
	file     string
	home     string
	text     []byte
	tree     hujson.Value
	problems Problems
	version  int
	actions  managedSections
	// newKeys points to the keys that came after the first version.
	newKeys []string
	// miscased point to ignored keys that encoding/json, which folds letter case, would take for known ones.
	miscased []string
}

// problem makes a Problem about the value at a JSON Pointer.
func (r *reader) problem(pointer, message string) Problem {
	line := 0
	// One object of conditions may stand without its list.
	if r.tree.Find(pointer) == nil {
		pointer = strings.NewReplacer("/if/0", "/if", "/unless/0", "/unless").Replace(pointer)
	}
	if value := r.tree.Find(pointer); value != nil {
		line = r.lineAt(value.StartOffset)
	}
	return Problem{File: r.file, Line: line, Path: validation.Path(pointer), Message: message}
}

func (r *reader) lineAt(offset int) int {
	return 1 + bytes.Count(r.text[:min(offset, len(r.text))], []byte("\n"))
}

func (r *reader) errorf(pointer, format string, args ...any) {
	r.problems = append(r.problems, r.problem(pointer, fmt.Sprintf(format, args...)))
}

func (r *reader) warnf(pointer, format string, args ...any) {
	r.errorf(pointer, format, args...)
	r.problems[len(r.problems)-1].Warning = true
}
