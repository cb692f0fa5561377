package evaluator

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// The limits on what a layer's Rego gives in one evaluation.
const (
	maxCustomOutputBytes = 256 << 10
	maxCustomNeeds       = 256
	maxRuleIDBytes       = 200
)

var (
	ruleID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN_][\pL\pN_./:-]*$`) })
	// builtInFamilies start the ids of the built-in rules.
	builtInFamilies = strings.Fields(`action. agent. answer. artifact. delete. engine. event. format. guard. help. policy.`)
)

// readOutputs checks the result of a layer's query, which holds each output's value in a list, or an empty list.
func readOutputs(outputs []customOutput, encoded string) (found input.Custom, err error) {
	if len(encoded) > maxCustomOutputBytes {
		return found, fmt.Errorf("its findings and needs take more than %d bytes", maxCustomOutputBytes)
	}
	var values [][]json.RawMessage
	if err := json.Unmarshal([]byte(encoded), &values); err != nil {
		return found, err
	}
	for i, output := range outputs {
		for _, value := range values[i] {
			if err := readOutput(output.name(), value, &found); err != nil {
				return found, fmt.Errorf("%s:%d: %w", output.place.File, output.place.Row, err)
			}
		}
	}
	if len(found.Needs) > maxCustomNeeds {
		return found, fmt.Errorf("it has more than %d needs", maxCustomNeeds)
	}
	return found, nil
}

func readOutput(name string, value json.RawMessage, into *input.Custom) error {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		return fmt.Errorf("%s is not a set; write `%[1]s contains … if { … }`", name)
	}
	if name == "needs" {
		into.Needs = append(into.Needs, items...)
		return nil
	}
	for _, item := range items {
		finding, err := readFinding(item)
		if err != nil {
			return fmt.Errorf("the finding %.200s %w", item, err)
		}
		into.Findings = append(into.Findings, finding)
	}
	return nil
}

func readFinding(item json.RawMessage) (event.Finding, error) {
	fields, err := input.TextFields(item, "rule", "effect", "reason", "fix")
	finding := event.Finding{Rule: fields["rule"], Effect: cmp.Or(event.Effect(fields["effect"]), event.Deny), Reason: fields["reason"], Fix: fields["fix"]}
	switch {
	case err != nil:
	case len(finding.Rule) > maxRuleIDBytes || !ruleID().MatchString(finding.Rule):
		err = errors.New(`needs a "rule" that is a short id without spaces, such as "mine.no-latest"`)
	case hasAnyPrefix(strings.ToLower(finding.Rule), builtInFamilies):
		err = errors.New(`has an id that starts like those of built-in rules; start it with a word of your own, such as "mine."`)
	case event.Strictness(finding.Effect) <= event.Strictness(event.Allow):
		err = errors.New(`needs an "effect" of "warn", "ask" or "deny"`)
	case strings.TrimSpace(finding.Reason) == "":
		err = errors.New(`needs a "reason"`)
	}
	return finding, err
}
