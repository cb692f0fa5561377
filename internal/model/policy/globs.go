package policy

import (
	"encoding/json"
	"path"
	"regexp"
	"runtime"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/policy/glob"
)

// Glob is a pattern of paths or names, in the form that Rego matches.
type Glob struct {
	Source string `json:"source"`
	Regexp string `json:"regexp"`
	// Absolute says that it matches a whole path. Otherwise it matches one relative to a checkout, Up folders above it.
	Absolute bool `json:"absolute,omitempty"`
	Up       int  `json:"up,omitempty"`
	// Folder holds every match; "." is the top.
	Folder string `json:"folder"`
	// Deep says that a match may lie in a folder below Folder.
	Deep bool `json:"deep,omitempty"`
}

// foldsCase is true where the usual file system does, so that .ENV is .env.
var foldsCase = runtime.GOOS == "windows" || runtime.GOOS == "darwin"

var globSpecials = regexp.MustCompile(`[\\*?\[\]{}]`)

// CleanGlob takes a pattern as people write it: ./src/**, or docs/ for all that is in docs.
func CleanGlob(source string) string {
	if strings.HasSuffix(source, "/") {
		source += "**"
	}
	// A backslash before a letter escapes nothing, so it is a Windows separator.
	if !strings.Contains(source, "/") && regexp.MustCompile(`\\(\w|\.|\*\*|\*\.)`).MatchString(source) {
		source = paths.Slashes(source)
	}
	return path.Clean(source)
}

// CompilePathGlob reads a glob of files as `read` and `write` take it.
func CompilePathGlob(source, home string) (Glob, error) {
	return compilePathGlob(source, home, foldsCase)
}

func compilePathGlob(source, home string, foldCase bool) (Glob, error) {
	compiled, pattern := Glob{Source: source}, CleanGlob(source)
	if rest, inHome := strings.CutPrefix(pattern, "~/"); inHome && home != "" {
		pattern = escapeGlob(home) + "/" + rest
	}
	for compiled.Absolute = paths.IsAbs(pattern); strings.HasPrefix(pattern, "../"); compiled.Up++ {
		pattern = pattern[len("../"):]
	}
	folder, rest := doublestar.SplitPattern(pattern)
	compiled.Folder, compiled.Deep = folder, strings.Contains(rest, "/") || strings.Contains(rest, "**")
	var err error
	compiled.Regexp, err = glob.Regexp(pattern)
	// Anywhere is on any drive too.
	if strings.HasPrefix(pattern, "/**") {
		compiled.Regexp = strings.Replace(compiled.Regexp, "^", "^(?:[A-Za-z]:)?", 1)
	}
	if foldCase {
		compiled.Regexp = "(?i)" + compiled.Regexp
	}
	return compiled, err
}

// textList is written as a list, or as its one entry.
type textList []string

func (l *textList) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*l = make(textList, 1)
		return json.Unmarshal(data, &(*l)[0])
	}
	return json.Unmarshal(data, (*[]string)(l))
}
