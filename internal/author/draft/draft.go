// Package draft writes a prompt with which the user's own agent turns instruction files into rules. It reads none of their prose.
package draft

import (
	"context"
	_ "embed"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"text/template"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

//go:embed prompt.md
var promptText string

// instructionFiles are where hosts look for a project's instructions. Those with ** are only looked for among the files that git has.
var instructionFiles = []string{
	"**/{AGENTS,AGENTS.override,CLAUDE,CLAUDE.local,GEMINI}.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md", ".cursorrules", ".cursor/rules/**/*.{md,mdc}",
	".github/copilot-instructions.md", ".github/instructions/**/*.md", ".windsurfrules", ".clinerules", "{,.github/,docs/}CONTRIBUTING.md",
}

// Find lists a project's instruction files, relative to its root.
func Find(ctx context.Context, root string, variables settings.Variables) (found []string) {
	var candidates []string
	for _, pattern := range instructionFiles {
		if pattern[0] == '*' {
			pattern = path.Base(pattern)
		}
		matches, _ := doublestar.Glob(os.DirFS(root), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow()) // The patterns are sound.
		candidates = append(candidates, matches...)
	}
	candidates = append(candidates, tracked(ctx, root, variables)...)
	for _, name := range candidates {
		isInstructions := slices.ContainsFunc(instructionFiles, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
		if isInstructions && fs.ValidPath(name) {
			found = append(found, name)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// tracked gives nothing where git cannot answer.
func tracked(ctx context.Context, root string, variables settings.Variables) (names []string) {
	repository, err := git.Open(ctx, root, variables)
	if err != nil {
		return nil
	}
	all, _ := repository.Tracked(ctx)
	for _, name := range all {
		if rel, isInside := paths.Rel(root, repository.Top+"/"+name); isInside {
			names = append(names, rel)
		}
	}
	return names
}

// Write gives the prompt for some files.
func Write(out io.Writer, files []string, hasPolicy bool) error {
	packs, err := policy.Packs()
	if err != nil {
		return err
	}
	return template.Must(template.New("").Parse(promptText)).Execute(out, struct {
		Files     []string
		HasPolicy bool
		Keys      policy.KeyHelp
		Packs     []policy.Pack
	}{files, hasPolicy, policy.Keys(), packs})
}
