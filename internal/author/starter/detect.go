package starter

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// maxManifestBytes limits a build file. A larger one counts as empty.
const maxManifestBytes = 1 << 20

// check lists commands of which any one tests a project, or one of its languages. The first is the usual one.
type check []string

// project is a root folder.
type project string

func (p project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return paths.Exists(filepath.Join(string(p), name)) })
}

func (p project) matching(globs ...string) (names []string) {
	for _, glob := range globs {
		found, _ := fs.Glob(os.DirFS(string(p)), glob) // The globs are valid.
		names = append(names, found...)
	}
	return names
}

// text joins the content of those of the files that can be read.
func (p project) text(names ...string) (text string) {
	for _, name := range names {
		content, _ := textfile.Read(filepath.Join(string(p), name), maxManifestBytes)
		text += strings.ReplaceAll(content, "\r\n", "\n") + "\n"
	}
	return text
}

// checks gives the project's own entry point, or else one check for each language.
func (p project) checks() []check {
	if own := p.entryPoint(); own != nil {
		return []check{own}
	}
	languages := []check{p.golang(), p.node(), p.python(), p.cargo(), p.maven(), p.gradle(), p.ruby(), p.dotnet(), p.elixir(), p.terraform()}
	return slices.DeleteFunc(languages, func(c check) bool { return c == nil })
}
