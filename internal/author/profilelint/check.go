// Package profilelint holds sub-agent profiles to the restrictions of the agents gate, outside any session.
package profilelint

import (
	"context"
	"fmt"
	"strconv"

	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/facts/profile"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// Problem is a restriction that a profile breaks.
type Problem struct {
	// Check names the kind of problem, such as "banned-key".
	Check string `json:"check"`
	// Severity is "error" or "warning".
	Severity string `json:"severity"`
	Line     int    `json:"line"`
	Field    string `json:"field,omitempty"`
	Message  string `json:"message"`
	// Layer is the policy layer that sets the restriction; empty for a built-in one.
	Layer string `json:"layer,omitempty"`
}

// IsError reports whether the profile is refused for it.
func (p Problem) IsError() bool { return p.Severity == "error" }

// At words the problem with its place. file may be empty.
func (p Problem) At(file string) string {
	place := "line " + strconv.Itoa(p.Line)
	if file != "" {
		place = file + ":" + strconv.Itoa(p.Line)
	}
	return place + ": " + p.Message
}

// Checker holds profiles to the built-in restrictions and to those of its policies.
type Checker struct {
	// Strict makes errors of unknown and repeated keys, and of a description that is not indented.
	Strict   bool                      `json:"strict"`
	Policies map[string]*policy.Policy `json:"policies"`
}

// Check gives all of a profile's problems, in the order of their lines.
func (c Checker) Check(ctx context.Context, p *profile.Profile) (problems []Problem, err error) {
	bundle, err := evaluator.BuiltIn()
	if err == nil {
		err = bundle.Eval(ctx, "gates.agents", "report", struct {
			Checker
			Profile *profile.Profile `json:"profile"`
		}{c, p}, &problems)
	}
	if err != nil {
		return nil, fmt.Errorf("the profile could not be checked: %w", err)
	}
	return problems, nil
}
