package cli

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
	"mvdan.cc/sh/v3/syntax"
)

func eachCommand(commands []*cli.Command, path []string, visit func(command *cli.Command, path []string)) {
	for _, command := range commands {
		if path := append(slices.Clone(path), command.Name); !command.Hidden {
			visit(command, path)
			eachCommand(command.Subcommands, path, visit)
		}
	}
}

// shownCalls gives the words of each call of skillgate in some shell text.
func shownCalls(t *testing.T, text string) (calls [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	for node := range syntax.Preorder(file) {
		if call, is := node.(*syntax.CallExpr); is && len(call.Args) > 0 && call.Args[0].Lit() == "skillgate" {
			var words []string
			for _, word := range call.Args {
				words = append(words, strings.Trim(text[word.Pos().Offset():word.End().Offset()], `"'`))
			}
			calls = append(calls, words)
		}
	}
	return calls
}

func TestEveryCommandsHelpHasAnExampleThatItAccepts(t *testing.T) {
	run := func(args []string, out io.Writer) error {
		app := newApp()
		app.Writer = out
		eachCommand(app.Commands, nil, func(command *cli.Command, _ []string) {
			if len(command.Subcommands) == 0 && !slices.Contains(args, "--help") {
				command.Action = func(*cli.Context) error { return nil }
			}
		})
		return app.Run(flagsFirst(app.Commands, args))
	}
	eachCommand(newApp().Commands, []string{"skillgate"}, func(command *cli.Command, path []string) {
		t.Run(strings.Join(path[1:], " "), func(t *testing.T) {
			var help strings.Builder
			if err := run(append(path, "--help"), &help); err != nil || command.Usage == "" || !strings.Contains(help.String(), "Example:") {
				t.Fatalf("%v, or no summary or example in:\n%s", err, help.String())
			}
			_, examples, _ := strings.Cut(command.Description, "Example:")
			calls := shownCalls(t, examples)
			if !slices.ContainsFunc(calls, func(call []string) bool { return slices.Equal(call[:min(len(call), len(path))], path) }) {
				t.Errorf("no example is of this command: %s", examples)
			}
			for _, call := range calls {
				if err := run(call, io.Discard); err != nil {
					t.Errorf("%q: %v", call, err)
				}
			}
		})
	})
}
