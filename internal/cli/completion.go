package cli

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

//go:embed completions
var completionScripts embed.FS

var completionShells = []string{"bash", "fish", "powershell", "zsh"}

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:        "completion",
			Category:    groupSetUp,
			Usage:       "print the script that completes skillgate's commands in a shell",
			ArgsUsage:   strings.Join(completionShells, "|"),
			Description: example("source <(skillgate completion bash)", "skillgate completion fish > ~/.config/fish/completions/skillgate.fish"),
			Action:      printCompletionScript,
		}
	})
	// The scripts call this with the words before the cursor's. It lists what may come next, and runs nothing.
	register(func() *cli.Command {
		return &cli.Command{
			Name: "__complete", Hidden: true, HideHelp: true, SkipFlagParsing: true,
			Action: func(c *cli.Context) error {
				for _, word := range nextWords(c.App.Commands, c.Args().Slice()) {
					fmt.Fprintln(c.App.Writer, word)
				}
				return nil
			},
		}
	})
}

func printCompletionScript(c *cli.Context) error {
	if c.NArg() != 1 || !slices.Contains(completionShells, c.Args().First()) {
		return fmt.Errorf("name one shell: %s", strings.Join(completionShells, ", "))
	}
	script, err := completionScripts.ReadFile("completions/" + c.Args().First())
	if err == nil {
		_, err = c.App.Writer.Write(script)
	}
	return err
}

// nextWords is empty where only the shell can tell, as for a file's name.
func nextWords(commands []*cli.Command, typed []string) (words []string) {
	command := &cli.Command{Subcommands: commands}
	for _, word := range typed {
		if inner := command.Command(word); inner != nil {
			command = inner
		}
	}
	last := ""
	if len(typed) > 0 {
		last = typed[len(typed)-1]
	}
	switch {
	case command.SkipFlagParsing || slices.Contains(typed, "--"):
		return nil
	case last == "--host" || (last == "hook" && command.Name == last):
		return strings.Split(hostNames(), ", ")
	case last == "completion" && command.Name == last:
		return completionShells
	case strings.HasPrefix(last, "-") && takesValue(command, last):
		return nil
	}
	for _, inner := range command.VisibleCommands() {
		words = append(words, inner.Name)
	}
	for _, flag := range command.VisibleFlags() {
		words = append(words, "--"+flag.Names()[0])
	}
	return append(words, "--help")
}
