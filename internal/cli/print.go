package cli

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// textOut is where a command prints for people. No escape sequence gets through it.
func textOut(c *cli.Context) io.Writer { return terminal.SafeWriter(c.App.Writer) }

// dataOut is where a command prints for a program, byte for byte unless a terminal would get it.
func dataOut(c *cli.Context) io.Writer {
	if terminal.Is(c.App.Writer) {
		return textOut(c)
	}
	return c.App.Writer
}

// printf keeps each argument on its line, so that no name can pose as a line of skillgate's.
func printf(out io.Writer, format string, args ...any) {
	for i, arg := range args {
		switch arg.(type) {
		case string, error, fmt.Stringer:
			args[i] = terminal.Line(fmt.Sprint(arg))
		}
	}
	fmt.Fprintf(out, format, args...)
}

// printJSON prints a value on one line.
func printJSON(c *cli.Context, value any) error {
	encoder := json.NewEncoder(textOut(c))
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func printDecision(out io.Writer, decision event.Decision) {
	fmt.Fprintf(out, "%s (%s)\n", decision.Effect, decision.ID)
	for _, finding := range decision.Findings {
		effect := string(finding.Effect)
		if finding.Muted != "" {
			effect = fmt.Sprintf("%s, would %s", finding.Muted, finding.Would)
		}
		fmt.Fprintf(out, "  %s [%s]: %s\n", finding.Rule, effect, finding.Reason)
		if finding.Fix != "" {
			fmt.Fprintf(out, "    fix: %s\n", finding.Fix)
		}
	}
	if decision.Context != "" {
		fmt.Fprintf(out, "  context: %s\n", decision.Context)
	}
}

// statusOf is the exit status of a command that gives a verdict.
func statusOf(decision event.Decision) error {
	if decision.Effect.Stops() {
		return exitStatus(2)
	}
	return nil
}
