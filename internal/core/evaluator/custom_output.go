package evaluator

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// The limits on what a layer's Rego gives in one evaluation.
const (
	maxCustomOutputBytes = 256 << 10
	maxCustomNeeds       = 256
	maxRuleIDBytes       = 200
	maxBriefingBytes     = 2 << 10
)

// The sets that a layer's Rego may add to.
const (
	findingsOutput = "findings"
	needsOutput    = "needs"
	updatesOutput  = "updates"
	contextOutput  = "context"
)

// firstOutputs are those of a bundle that does not list any, such as an older one in a ledger.
var firstOutputs = []string{findingsOutput, needsOutput}

var (
	ruleID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN_][\pL\pN_./:-]*$`) })
	// builtInFamilies start the ids of the built-in rules.
	builtInFamilies = strings.Fields(`action. agent. answer. artifact. delete. engine. event. format. guard. help. policy.`)
)

// customOutput is one such set of one package.
type customOutput struct {
	ref ast.Ref
	// place is where it is first defined.
	place *ast.Location
	// mayBeHelper says that other rules read it, and that its name was once free for any use. Items of another form are then no mistake.
	mayBeHelper bool
}

func (o customOutput) name() string { return textAt(o.ref[len(o.ref)-1].Value) }

func (b *Bundle) readLayerOutputs() error {
	encoded, has := b.Source[mainFolder+policy.DataName]
	if !has {
		b.layerOutputs = firstOutputs
		return nil
	}
	var table struct{ LayerOutputs []string }
	err := json.Unmarshal(encoded, &table)
	b.layerOutputs = table.LayerOutputs
	return err
}

// outputsOf finds the outputs with some names.
func outputsOf(modules map[string]*ast.Module, names []string) (outputs []customOutput) {
	for _, file := range slices.Sorted(maps.Keys(modules)) {
		for _, rule := range modules[file].Rules {
			name := rule.Head.Ref()[0].String()
			hasOutputForm := slices.Contains(firstOutputs, name) || isSet(rule)
			if !slices.Contains(names, name) || !hasOutputForm {
				continue
			}
			ref := modules[file].Package.Path.Append(ast.StringTerm(name))
			if !slices.ContainsFunc(outputs, func(known customOutput) bool { return known.ref.Equal(ref) }) {
				outputs = append(outputs, customOutput{ref: ref, place: rule.Location})
			}
		}
	}
	return outputs
}

func isSet(rule *ast.Rule) bool {
	return rule.Head.RuleKind() == ast.MultiValue && len(rule.Head.Ref()) == 1
}

// DefinesNeeds reports whether any of some modules asks for a fact.
func DefinesNeeds(modules map[string]*ast.Module) bool {
	return len(outputsOf(modules, []string{needsOutput})) > 0
}

// HasEffect reports whether some module finds, keeps or says anything.
func HasEffect(modules map[string]*ast.Module) bool {
	return len(outputsOf(modules, []string{findingsOutput, updatesOutput, contextOutput})) > 0
}

// OutgrowsFirstRelease reports whether a layer's Rego rests on data or updates, which the first release would drop without a word.
func OutgrowsFirstRelease(source policy.Source) bool {
	modules, _ := ParseModules(source, strings.Clone) // A module that does not parse rests on nothing.
	return ReadsData(modules) || len(outputsOf(modules, []string{updatesOutput})) > 0
}

// readOutputs checks the result of a layer's query, which holds each output's value in a list, or an empty list.
func readOutputs(outputs []customOutput, encoded string) (found input.Custom, err error) {
	if len(encoded) > maxCustomOutputBytes {
		return found, fmt.Errorf("its findings, needs and updates take more than %d bytes", maxCustomOutputBytes)
	}
	var values [][]json.RawMessage
	if err := json.Unmarshal([]byte(encoded), &values); err != nil {
		return found, err
	}
	for i, output := range outputs {
		for _, value := range values[i] {
			if err := output.read(value, &found); err != nil {
				return found, fmt.Errorf("%s:%d: %w", output.place.File, output.place.Row, err)
			}
		}
	}
	if len(found.Needs) > maxCustomNeeds {
		return found, fmt.Errorf("it has more than %d needs", maxCustomNeeds)
	}
	if len(strings.Join(found.Context, "")) > maxBriefingBytes {
		return found, fmt.Errorf("its lines of the briefing take more than %d bytes", maxBriefingBytes)
	}
	return found, nil
}

func (o customOutput) read(value json.RawMessage, into *input.Custom) error {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		return fmt.Errorf("%s is not a set; write `%[1]s contains … if { … }`", o.name())
	}
	for _, item := range items {
		if err := readItem(o.name(), item, into); err != nil && !o.mayBeHelper {
			return err
		}
	}
	return nil
}

func readItem(output string, item json.RawMessage, into *input.Custom) error {
	switch output {
	case needsOutput:
		into.Needs = append(into.Needs, item)
	case findingsOutput:
		finding, err := readFinding(item)
		if err != nil {
			return fmt.Errorf("the finding %.200s %w", item, err)
		}
		into.Findings = append(into.Findings, finding)
	case updatesOutput:
		update, err := readUpdate(item)
		if err != nil {
			return fmt.Errorf("the update %.200s %w", item, err)
		}
		into.Updates = append(into.Updates, update)
	case contextOutput:
		var line string
		if json.Unmarshal(item, &line) != nil || strings.TrimSpace(line) == "" {
			return fmt.Errorf("the context %.200s is not a line of text", item)
		}
		into.Context = append(into.Context, strings.Join(strings.Fields(line), " "))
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
