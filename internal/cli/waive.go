package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:      "waive",
			Category:  groupSwitch,
			Usage:     "set one rule aside in this project for a stated time, on the record",
			ArgsUsage: "RULE",
			Description: "RULE is a finding's id, such as rule.tested or format.skill. --for 0 ends a waiver.\n" +
				"A rule of a locked policy cannot be waived, and the system policy may limit the time.\n\n" +
				example(`skillgate waive rule.tested --for 30m --reason "the test database is down"`),
			Flags: []cli.Flag{
				&cli.DurationFlag{Name: "for", Usage: "for this `TIME`, such as 30m or 2h", Value: 30 * time.Minute},
				&cli.StringFlag{Name: "reason", Usage: "record this `TEXT` in the ledger as the reason"}, policyFlag(), jsonFlag(),
			},
			Action: waive,
		}
	})
}

func waive(c *cli.Context) error {
	if c.NArg() != 1 || c.Duration("for") < 0 {
		return errors.New("name one rule and a time that is not negative: skillgate waive RULE --for 30m")
	}
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	if err := w.storeLock(c.Context); err != nil {
		return fmt.Errorf("nothing is waived: %w", err)
	}
	var engine localEngine
	defer engine.close()
	control := input.Control{Action: "waive", Reason: c.String("reason")}
	current := engine.Decide(c.Context, w.statusRequest(""))
	if current.Failure != nil {
		return fmt.Errorf("nothing is waived: %s", current.Failure.Cause)
	}
	control.Rule, control.Owners, err = findRule(c.Context, engine.opened.Load().Store(), current, c.Args().First())
	if err != nil {
		return err
	}
	request := w.controlRequest("", &control)
	request.Event.Time = time.Now()
	until := request.Event.Time.Add(c.Duration("for"))
	control.Until = until.UnixMilli()
	if err := refusal(engine.Decide(c.Context, request)); err != nil {
		return fmt.Errorf("nothing is waived: %w", err)
	}
	if c.Bool("json") {
		return printJSON(c, control)
	}
	printWaiver(textOut(c), control, current.Input, c.Duration("for"))
	return nil
}

// ruleRefused is the finding for a waiver that the policy does not allow.
const ruleRefused = "waiver.refused"

func refusal(outcome *core.Outcome) error {
	if outcome.Failure != nil {
		return errors.New(outcome.Failure.Cause)
	}
	for _, finding := range outcome.Decision.Findings {
		if finding.Rule == ruleRefused {
			return errors.New(finding.Reason + " " + finding.Fix)
		}
	}
	return nil
}

func printWaiver(out io.Writer, waiver input.Control, in *input.Input, length time.Duration) {
	place := in.Root
	if waiver.Rule == core.RuleEventInvalid {
		place = "every project"
	}
	if length == 0 {
		printf(out, "%s is no longer waived in %s.\n", waiver.Rule, place)
		return
	}
	printf(out, "%s is waived in %s until %s.\n", waiver.Rule, place, time.UnixMilli(waiver.Until).Format(time.DateTime))
	for _, layer := range in.Layers {
		switch {
		case !layer.Locked:
		case waiver.Rule == core.RuleEngineError:
			printf(out, "The rules of the locked %s policy still apply wherever they can be judged.\n", layer.Name)
		case slices.Contains(waiver.Owners, layer.Name):
			printf(out, "It still applies in the %s policy, which is locked.\n", layer.Name)
		}
	}
}

// findRule completes a policy rule's bare id, and gives the layers that have it. It refuses an id that nothing here
// can give: a misspelt waiver would do nothing.
func findRule(ctx context.Context, s *store.Store, current *core.Outcome, name string) (id string, owners []string, err error) {
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		return "", nil, err
	}
	if name == ruleRefused {
		return "", nil, errors.New(name + " stops no call: it says why a waiver was refused")
	}
	if slices.Contains(bundle.RuleIDs(), name) {
		return name, builtInOwners(current.Layers, name), nil
	}
	for _, id := range []string{"rule." + name, name} {
		if owners := layersWith(current.Layers, func(layer *evaluator.Layer) bool { return layer.Names(id) }); len(owners) > 0 {
			return id, owners, nil
		}
	}
	if owners, err = recordedOwners(ctx, s, current, name); owners != nil || err != nil {
		return name, owners, err
	}
	var known []string
	for _, layer := range current.Layers {
		for _, rule := range layer.Policy.Rules {
			known = append(known, "rule."+rule.ID)
		}
	}
	slices.Sort(known)
	return "", nil, fmt.Errorf("no rule here has the id %q; a denial shows its rule's id, and the policy has %v", name, slices.Compact(known))
}

func layersWith(layers evaluator.Layers, has func(*evaluator.Layer) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(layers)), func(name string) bool { return !has(layers[name]) })
}

// builtInOwners gives the layers that switch on, or add to, the built-in gate of an id.
func builtInOwners(layers evaluator.Layers, id string) []string {
	gate, _, _ := strings.Cut(id, ".")
	owners := layersWith(layers, func(layer *evaluator.Layer) bool {
		p := layer.Policy
		return map[string]bool{
			"action": p.ActionCount+len(p.Protect) > 0, "artifact": p.Artifact != nil, "answer": p.Answers != nil,
			"agent": p.Agents != nil, "format": p.Formats != nil, "help": p.Help != nil,
		}[gate]
	})
	if gate == "action" || gate == "artifact" || gate == "answer" {
		return owners
	}
	return append(owners, "")
}

// recordedOwners finds an id that a layer's Rego computes, in the project's latest decision that has it.
func recordedOwners(ctx context.Context, s *store.Store, current *core.Outcome, id string) (owners []string, err error) {
	rows, err := s.Newest(ctx, store.Filter{Project: current.Input.Root, Rule: id}, 1)
	if len(rows) == 0 {
		return nil, err
	}
	recorded, err := ledger.Decode(&rows[0])
	if err != nil {
		return nil, err
	}
	for _, finding := range recorded.Entry.Decision.Findings {
		if finding.Rule == id && !strings.HasPrefix(id, "rule.") && current.Layers[finding.Layer] != nil {
			owners = append(owners, finding.Layer)
		}
	}
	return owners, nil
}
