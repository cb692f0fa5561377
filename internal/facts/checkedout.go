package facts

import (
	"context"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

func init() {
	register(kind[fileNeed, []string]{
		name: "checkedOut", provide: findCheckedOut,
		about: "the work trees that rely on a part of .git",
	})
}

var workTreeSetting = regexp.MustCompile(`(?m)^\s*worktree\s*=\s*"?([^"\r\n]+)`)

// findCheckedOut lists the work trees that still rely on a path in .git/modules or .git/worktrees, or on anything below it.
func findCheckedOut(ctx context.Context, _ *Source, need fileNeed) ([]string, error) {
	var trees []string
	for dir := need.Path; strings.Contains(paths.Dir(dir), "/.git/"); dir = paths.Dir(dir) {
		trees = append(trees, workTreesOf(dir)...)
		if isGitFolder(dir) {
			break
		}
	}
	for pending := []string{need.Path}; len(pending) > 0 && ctx.Err() == nil; pending = pending[1:] {
		dir := pending[0]
		trees = append(trees, workTreesOf(dir)...)
		if isGitFolder(dir) {
			continue
		}
		children, _ := os.ReadDir(dir) // What cannot be listed cannot be deleted either.
		for _, child := range children {
			if child.IsDir() {
				pending = append(pending, paths.Join(dir, child.Name()))
			}
		}
	}
	slices.Sort(trees)
	return append([]string{}, slices.Compact(trees)...), ctx.Err()
}

func isGitFolder(dir string) bool { return paths.Exists(dir+"/HEAD") && paths.Exists(dir+"/config") }

// workTreesOf goes by what a worktree's or a submodule's git folder says, and by the submodule's name, which is usually its path.
func workTreesOf(dir string) (trees []string) {
	if link, err := textfile.Read(dir+"/gitdir", maxConfigBytes); err == nil {
		trees = append(trees, path.Dir(paths.Join(dir, strings.TrimSpace(link))))
	}
	config, _ := textfile.Read(dir+"/config", maxConfigBytes) // Only a submodule has one.
	if setting := workTreeSetting.FindStringSubmatch(config); setting != nil {
		trees = append(trees, paths.Join(dir, setting[1]))
	}
	if top, name, isModule := strings.Cut(dir, "/.git/modules/"); isModule {
		trees = append(trees, paths.Join(top, name))
	}
	return slices.DeleteFunc(trees, func(tree string) bool { return !paths.Exists(tree+"/.git") || paths.IsDir(tree+"/.git") })
}
