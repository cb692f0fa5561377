package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
)

// watchRego shows what the layers' own Rego prints, and with --trace what it does. As with `opa eval`, that goes to stderr.
func (w *workspace) watchRego(c *cli.Context, outcome *core.Outcome) error {
	bundle, err := evaluator.BuiltIn()
	if err != nil || outcome.Failure != nil {
		return err
	}
	shown, err := bundle.Watch(c.Context, outcome.Input, outcome.Layers, c.Bool("trace"), w.shown)
	if err != nil {
		return err
	}
	if shown == "" && c.Bool("trace") {
		shown = "No layer in force has Rego of its own, so there is no trace.\n"
	}
	fmt.Fprint(terminal.SafeWriter(c.App.ErrWriter), shown)
	return nil
}
