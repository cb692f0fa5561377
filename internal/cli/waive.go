package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:      "waive",
			Category:  groupSwitch,
			Usage:     "set one rule aside in this project for a stated time, on the record",
			ArgsUsage: "RULE",
			Description: "RULE is a finding's id, such as rule.tested or format.skill. --for 0 ends a waiver.\n\n" +
				example(`skillgate waive rule.tested --for 30m --reason "the test database is down"`),
			Flags: []cli.Flag{
				&cli.DurationFlag{Name: "for", Usage: "how long, such as 30m or 2h", Value: 30 * time.Minute},
				&cli.StringFlag{Name: "reason", Usage: "why, for the ledger"}, policyFlag(), jsonFlag(),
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
	rule, err := w.ruleID(c.Args().First())
	if err != nil {
		return err
	}
	until := time.Now().Add(c.Duration("for"))
	control := input.Control{Action: "waive", Rule: rule, Until: until.UnixMilli(), Reason: c.String("reason")}
	if err := w.control(c, "", control); err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, control)
	}
	fmt.Fprintf(textOut(c), "%s is waived in %s until %s.\n", rule, w.root, until.Format(time.DateTime))
	return nil
}

// ruleID completes a policy rule's bare id, and refuses one that nothing here can give: a misspelt waiver would do nothing.
func (w *workspace) ruleID(name string) (string, error) {
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		return "", err
	}
	sources := []policy.Source{bundle.Source}
	var known []string
	for _, location := range w.environment.Locations(w.root) {
		source, _ := location.Read() // A layer that does not load has no rules to name.
		sources = append(sources, source)
		if parsed, _ := policy.Parse(source[policy.FileName], "", ""); parsed != nil {
			for _, rule := range parsed.Rules {
				known = append(known, "rule."+rule.ID)
			}
		}
	}
	if id := "rule." + strings.TrimPrefix(name, "rule."); slices.Contains(known, id) {
		return id, nil
	}
	for _, source := range sources {
		for file, content := range source {
			if strings.HasSuffix(file, ".rego") && strings.Contains(name, ".") && strings.Contains(string(content), `"`+name+`"`) {
				return name, nil
			}
		}
	}
	return "", fmt.Errorf("no rule here has the id %q; a denial shows its rule's id, and the policy has %v", name, known)
}
