package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

func jsonFlag() cli.Flag { return &cli.BoolFlag{Name: "json", Usage: "print JSON"} }

func policyFlag() cli.Flag {
	return &cli.StringFlag{Name: "policy", Usage: "use this `FILE` or folder as the project layer", TakesFile: true}
}

// flagsFirst moves a command's flags before its arguments, since urfave/cli stops reading flags at the first argument.
// Whatever follows "--" stays an argument.
func flagsFirst(available []*cli.Command, args []string) []string {
	var command *cli.Command
	start := 1
	for ; start < len(args); start++ {
		index := slices.IndexFunc(available, func(c *cli.Command) bool { return c.HasName(args[start]) })
		if index < 0 {
			break
		}
		command = available[index]
		available = command.Subcommands
	}
	if command == nil || command.SkipFlagParsing || len(command.Subcommands) > 0 {
		return args
	}
	flags, arguments := slices.Clone(args[:start]), []string{"--"}
	for i := start; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return slices.Concat(flags, arguments, args[i+1:])
		case len(arg) < 2 || arg[0] != '-':
			arguments = append(arguments, arg)
		case takesValue(command, arg) && i+1 == len(args):
			return append(flags, arg)
		case takesValue(command, arg):
			flags = append(flags, arg, args[i+1])
			i++
		default:
			flags = append(flags, arg)
		}
	}
	if len(arguments) == 1 {
		return flags
	}
	return append(flags, arguments...)
}

func takesValue(command *cli.Command, arg string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		documented, is := flag.(cli.DocGenerationFlag)
		return is && documented.TakesValue() && slices.Contains(flag.Names(), strings.TrimLeft(arg, "-"))
	})
}
