package git

import (
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/gcfg/v2"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

const (
	maxConfigBytes  = 1 << 20
	maxIncludeDepth = 10
)

// Aliases gives those that apply in a folder, by their names in lower case.
// It reads the files as text: whether a call is covered by a rule must be known without starting git.
func Aliases(dir string, variables settings.Variables) map[string]string {
	reader := aliasReader{aliases: map[string]string{}, home: variables.Home()}
	files := outerConfigFiles(variables)
	if top, found := paths.FindUp(dir, ".git"); found {
		own, common := Dirs(top)
		reader.gitDir = own
		files = append(files, common+"/config", own+"/config.worktree")
	}
	for _, file := range files {
		reader.read(file, 0)
	}
	return reader.aliases
}

type aliasReader struct {
	aliases      map[string]string
	home, gitDir string
}

// read passes over a file that is broken, since git then runs no command at all.
func (r aliasReader) read(file string, depth int) {
	text, err := textfile.Read(file, maxConfigBytes)
	if err != nil || depth > maxIncludeDepth {
		return
	}
	folder := paths.Dir(paths.Clean(filepath.ToSlash(file)))
	_ = gcfg.ReadWithCallback(strings.NewReader(text), func(section, subsection, key, value string, _ bool) error {
		section, key = strings.ToLower(section), strings.ToLower(key)
		switch {
		case section == "alias" && subsection == "" && key != "":
			r.aliases[key] = value
		case section == "alias" && key == "command":
			r.aliases[strings.ToLower(subsection)] = value
		case key == "path" && (section == "include" || (section == "includeif" && r.mayHold(subsection, folder))):
			r.read(paths.Expand(folder, r.home, value), depth+1)
		}
		return nil
	})
}

// mayHold judges the condition on the git folder, and takes any other to hold.
func (r aliasReader) mayHold(condition, folder string) bool {
	pattern, isFolder := strings.CutPrefix(condition, "gitdir:")
	if !isFolder {
		return true
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if !paths.IsAbs(pattern) && !strings.HasPrefix(pattern, "~/") && !strings.HasPrefix(pattern, "./") {
		pattern = "/**/" + pattern
	}
	start, rest := doublestar.SplitPattern(pattern)
	matches, _ := doublestar.Match(paths.Join(paths.Real(paths.Expand(folder, r.home, start)), rest), r.gitDir) // A broken pattern holds nowhere.
	return matches
}
