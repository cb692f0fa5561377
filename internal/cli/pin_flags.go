package cli

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/pin"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// givenFlags gives the values of the flags that are set, under their keys in the policy.
func givenFlags[T any](c *cli.Context, value func(string) T, keys map[string]string) map[string]T {
	values := map[string]T{}
	for flag, key := range keys {
		if c.IsSet(flag) {
			values[key] = value(flag)
		}
	}
	return values
}

func (w *workspace) describedAction(c *cli.Context, command string) (pin.Action, error) {
	action := pin.Action{Command: command, Estimates: givenFlags(c, c.Float64, map[string]string{
		"wall-seconds": "wallSeconds", "cpu-seconds": "cpuSeconds", "output-bytes": "outputBytes", "network-requests": "networkRequests",
	})}
	for name, estimate := range action.Estimates {
		if math.IsNaN(estimate) || math.IsInf(estimate, 0) || estimate < 0 {
			return action, fmt.Errorf("the estimate of %s must be a number from 0 up", name)
		}
	}
	for _, role := range []string{"input", "script", "reference", policy.RoleOutput} {
		for _, path := range c.StringSlice(role) {
			action.Files = append(action.Files, pin.File{Path: w.policyPathOf(path), Role: role})
		}
	}
	for _, source := range c.StringSlice("from") {
		step, path, _ := strings.Cut(source, "=")
		if step == "" || path == "" {
			return action, fmt.Errorf("--from %s is not a step's id and a file, as in --from trim=work/{sample}.fq", source)
		}
		action.Files = append(action.Files, pin.File{Path: w.policyPathOf(path), Role: "input", From: step})
	}
	if id := strings.TrimSpace(c.String("id")); id != "" {
		action.ID = id
	}
	checks, expected := c.StringSlice("check"), c.StringSlice("expect")
	if len(checks) != len(expected) {
		return action, errors.New("each --check needs one --expect, the text that it prints when it passes")
	}
	for i, check := range checks {
		action.Assertions = append(action.Assertions, policy.Assertion{Command: check, OutputIncludes: expected[i]})
	}
	if c.IsSet("ruling") != c.IsSet("quote") || c.IsSet("ruling") != c.IsSet("required") {
		return action, errors.New("--ruling, --quote and --required go together")
	}
	if c.IsSet("ruling") {
		action.Rulings = []pin.Ruling{{Path: w.policyPathOf(c.String("ruling")), Quote: c.String("quote"), Required: c.StringSlice("required")}}
	}
	return action, nil
}

// policyPathOf turns a path as typed here into one that holds on another machine: relative to the root, if it is inside.
func (w *workspace) policyPathOf(typed string) string {
	path := paths.Expand(paths.Real(paths.Clean(w.cwd)), w.home(), filepath.ToSlash(typed))
	if rel, inside := paths.Rel(w.root, path); inside {
		return rel
	}
	return path
}

func (w *workspace) additions(c *cli.Context, hash func(path string) (string, error)) (more pin.Additions, err error) {
	more.Notes = givenFlags(c, c.String, map[string]string{"hypothesis": "hypothesis", "abort-when": "abortWhen"})
	more.Params, err = readParams(c.StringSlice("param"))
	if err != nil {
		return more, err
	}
	more.Origin, err = w.origin(c, hash)
	return more, err
}

var paramName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// readParams also parts values at line ends, so that "sample=$(cat samples.txt)" works.
func readParams(flags []string) (map[string][]string, error) {
	params := map[string][]string{}
	for _, flag := range flags {
		name, list, _ := strings.Cut(flag, "=")
		seen := map[string]bool{"": true}
		for value := range strings.FieldsFuncSeq(string(textfile.Decode([]byte(list))), func(r rune) bool { return strings.ContainsRune(",\r\n", r) }) {
			value = strings.TrimSpace(value)
			if !seen[value] {
				params[name] = append(params[name], value)
			}
			seen[value] = true
		}
		if !paramName.MatchString(name) || len(params[name]) == 0 {
			return nil, fmt.Errorf("--param %s is not a name and its values, as in --param sample=S01,S02", flag)
		}
	}
	return params, nil
}

func (w *workspace) origin(c *cli.Context, hash func(path string) (string, error)) (pin.Origin, error) {
	origin := pin.Origin{Version: c.String("file-version"), GeneratedAt: c.String("generated-at")}
	if slices.ContainsFunc([]string{"file-version", "generated-at", "generated-from"}, c.IsSet) && !c.IsSet("script") && !c.IsSet("reference") {
		return origin, errors.New("--file-version, --generated-at and --generated-from describe a file: name it with --script or --reference")
	}
	if origin.GeneratedAt == "now" {
		origin.GeneratedAt = time.Now().UTC().Format(time.RFC3339)
	}
	_, dateErr := time.Parse(time.DateOnly, origin.GeneratedAt)
	_, timeErr := time.Parse(time.RFC3339, origin.GeneratedAt)
	if origin.GeneratedAt != "" && dateErr != nil && timeErr != nil {
		return origin, fmt.Errorf("--generated-at %s is not now, a date such as 2026-03-01, or a time such as 2026-03-01T09:00:00Z", origin.GeneratedAt)
	}
	for _, typed := range c.StringSlice("generated-from") {
		path := w.policyPathOf(typed)
		sum, err := hash(path)
		if err != nil {
			return origin, fmt.Errorf("%s cannot be hashed: %w", path, err)
		}
		origin.Inputs = append(origin.Inputs, pin.Change{Path: path, SHA256: sum})
	}
	return origin, nil
}
