package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/draft"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:      "draft",
			Category:  groupAuthor,
			Usage:     "print a prompt with which your agent turns the project's instruction files into rules",
			ArgsUsage: "[FILE...]",
			Description: "Without a file it finds AGENTS.md, CLAUDE.md and the like. skillgate itself does not read their prose.\n\n" +
				example("skillgate draft", `claude "$(skillgate draft docs/STYLE.md)"`),
			Flags:  []cli.Flag{jsonFlag()},
			Action: printDraftPrompt,
		}
	})
}

func printDraftPrompt(c *cli.Context) error {
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	files := c.Args().Slice()
	for _, file := range files {
		_, err = os.Stat(file)
		if err != nil {
			return err
		}
	}
	if len(files) == 0 {
		files = draft.Find(c.Context, w.root, w.environment.Variables)
	}
	var prompt strings.Builder
	err = draft.Write(&prompt, files, paths.Exists(filepath.Join(w.root, policy.FolderName, policy.FileName)))
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, struct {
			Files  []string `json:"files"`
			Prompt string   `json:"prompt"`
		}{append([]string{}, files...), prompt.String()})
	}
	_, err = fmt.Fprint(textOut(c), prompt.String())
	return err
}
