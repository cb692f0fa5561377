// Package cli is the skillgate command line. Each command has a file, which registers it.
package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/base/version"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness/standin"
)

// The groups in which --help lists the commands.
const (
	groupDecide = "Deciding"
	groupSetUp  = "Setting up"
	groupSwitch = "Day to day"
)

var commands []func() *cli.Command

// register adds a command. Its Description should end with example(…).
func register(command func() *cli.Command) { commands = append(commands, command) }

func example(lines ...string) string { return "Example:\n  " + strings.Join(lines, "\n  ") }

// exitStatus ends a command that has said all it has to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func newApp() *cli.App {
	app := &cli.App{
		Name:                      "skillgate",
		Usage:                     "stop a coding agent's call until there is evidence that its prerequisite happened",
		Version:                   version.String(),
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              usageError,
		Commands:                  Commands(),
		Action:                    unknownCommand,
	}
	quietUsage(app.Commands)
	return app
}

// Commands lists the commands by name.
func Commands() (list []*cli.Command) {
	for _, command := range commands {
		list = append(list, command())
	}
	slices.SortFunc(list, func(a, b *cli.Command) int { return strings.Compare(a.Name, b.Name) })
	return list
}

func quietUsage(list []*cli.Command) {
	for _, command := range list {
		command.HideHelpCommand = true
		if command.OnUsageError == nil {
			command.OnUsageError = usageError
		}
		if command.Action == nil {
			command.Action = unknownCommand
		}
		quietUsage(command.Subcommands)
	}
}

func usageError(c *cli.Context, err error, _ bool) error {
	return fmt.Errorf("%w; see `%s --help`", err, c.Command.HelpName)
}

func unknownCommand(c *cli.Context) error {
	if !c.Args().Present() {
		return cli.ShowSubcommandHelp(c)
	}
	return usageError(c, fmt.Errorf("there is no command %q", c.Args().First()), false)
}

// Main runs the command line and gives the exit status. A failure is 1, never 2, which hosts take for a denial.
func Main(args []string) (status int) {
	// Without skillgate-hook beside it, this program is the witness's stand-in.
	standin.TakeOver()
	paceGarbage()
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintln(os.Stderr, "skillgate: internal error:", terminal.Safe(fmt.Sprint(cause)))
			status = 1
		}
	}()
	app := newApp()
	err := app.Run(flagsFirst(app.Commands, args))
	if status, is := errors.AsType[exitStatus](err); is {
		return int(status)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "skillgate:", terminal.Safe(err.Error()))
		return 1
	}
	return 0
}
