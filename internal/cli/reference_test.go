package cli

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
)

var update = flag.Bool("update", false, "rewrite docs/reference.md")

const referenceHead = `# Commands and variables

<!-- Generated: go test ./internal/cli -run Reference -update -->

This page lists every command, flag and [environment variable](#variables). A command's ~--help~ adds details and an example.
A command exits with 1 if it could not run. Those that decide a call exit with 2 on ask or deny.

## Shared flags

Several commands take these flags, and name them below. On this page, … marks a flag that you may repeat.

`

const variablesHead = `
## Variables

Set a variable where the host starts. Only ~1~ and ~true~ are true, and an empty or unusable value keeps the default, which stands in brackets.
The [DeepSeek Harness plugin's names](migrating-from-dsh-plugin.md) work too, but these win.
`

// A flag that at least so many commands have is described once.
const sharedFrom = 3

func sentence(text string) string { return strings.ToUpper(text[:1]) + text[1:] + "." }

// flagLine rewrites a flag's line of --help as Markdown.
func flagLine(f cli.Flag) string {
	names, usage, _ := strings.Cut(f.String(), "\t")
	names, _, isRepeated := strings.Cut(names, " [ ")
	if isRepeated {
		names += " …"
	}
	usage = regexp.MustCompile(` \(default: (false|0|none)\)| \[[$%].*\]$`).ReplaceAllString(usage, "")
	return fmt.Sprintf("- `%s`: %s\n", names, strings.ReplaceAll(usage, "*", `\*`))
}

func writeCommand(page *strings.Builder, command *cli.Command, path []string, uses map[string]int) {
	fmt.Fprintf(page, "\n### %s\n\n", strings.Join(path, " "))
	if command.ArgsUsage != "" {
		fmt.Fprintf(page, "`%s %s`: %s.", strings.Join(path, " "), command.ArgsUsage, strings.ReplaceAll(command.Usage, "*", `\*`))
	} else {
		page.WriteString(sentence(command.Usage))
	}
	var shared, own []string
	for _, f := range command.VisibleFlags() {
		if line := flagLine(f); uses[line] >= sharedFrom {
			shared = append(shared, "`--"+f.Names()[0]+"`")
		} else {
			own = append(own, line)
		}
	}
	if len(shared) > 0 {
		page.WriteString(" It takes " + strings.Join(shared, ", ") + ".")
	}
	page.WriteString("\n")
	if len(own) > 0 {
		page.WriteString("\n" + strings.Join(own, ""))
	}
}

func writeVariables(page *strings.Builder) {
	page.WriteString(strings.ReplaceAll(variablesHead, "~", "`"))
	for _, topic := range settings.Known() {
		fmt.Fprintf(page, "\n**[%s](%s)**\n\n", topic.Title, topic.Page)
		for _, variable := range topic.Variables {
			fmt.Fprintf(page, "- `%s` ", variable.Name)
			if variable.Default != "" {
				fmt.Fprintf(page, "(`%s`) ", variable.Default)
			}
			fmt.Fprintln(page, variable.Meaning)
		}
	}
}

func reference() string {
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(referenceHead, "~", "`"))
	all, uses := Commands(), map[string]int{}
	eachCommand(all, nil, func(command *cli.Command, _ []string) {
		for _, f := range command.VisibleFlags() {
			line := flagLine(f)
			if uses[line]++; uses[line] == sharedFrom {
				page.WriteString(line)
			}
		}
	})
	groups := []string{groupSetUp, groupSwitch, groupAuthor, groupLedger, groupTeams, groupDecide}
	for _, command := range all {
		if !command.Hidden && !slices.Contains(groups, command.Category) {
			groups = append(groups, command.Category)
		}
	}
	for _, group := range groups {
		fmt.Fprintf(&page, "\n## %s\n", group)
		members := slices.DeleteFunc(slices.Clone(all), func(command *cli.Command) bool { return command.Category != group })
		eachCommand(members, nil, func(command *cli.Command, path []string) {
			if len(command.Subcommands) == 0 {
				writeCommand(&page, command, path, uses)
			}
		})
	}
	writeVariables(&page)
	return page.String()
}

func TestReferenceIsCurrent(t *testing.T) {
	const file = "../../docs/reference.md"
	want := reference()
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(file); err != nil || string(got) != want {
		t.Errorf("%s is stale (%v); run `go test ./internal/cli -run Reference -update`", file, err)
	}
}
