package policy

import (
	"encoding/json"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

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
	// Respelled gives Source and Folder in their other Unicode forms, which Regexp matches too.
	Respelled []Respelled `json:"respelled,omitempty"`

	// typed is Regexp without those forms.
	typed string
}

// Respelled is the text of a Glob in one Unicode form.
type Respelled struct {
	Source string `json:"source"`
	Folder string `json:"folder"`
}

// asTyped gives globs without their other Unicode forms.
func asTyped(globs []Glob) []Glob {
	globs = slices.Clone(globs)
	for i := range globs {
		globs[i].Regexp, globs[i].Respelled = globs[i].typed, nil
	}
	return globs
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
	compiled.Regexp, err = pathRegexp(glob.Regexp, pattern, foldCase)
	compiled.typed = compiled.Regexp
	if len(paths.Spellings(pattern)) > 1 {
		compiled.typed, _ = pathRegexp(glob.AsTyped, pattern, foldCase) // Its error is the same.
		for _, form := range []norm.Form{norm.NFC, norm.NFD} {
			compiled.Respelled = append(compiled.Respelled, Respelled{form.String(source), form.String(folder)})
		}
	}
	return compiled, err
}

func pathRegexp(translate func(string) (string, error), pattern string, foldCase bool) (string, error) {
	expression, err := translate(pattern)
	// Anywhere is on any drive too.
	if strings.HasPrefix(pattern, "/**") {
		expression = strings.Replace(expression, "^", "^(?:[A-Za-z]:)?", 1)
	}
	if foldCase {
		expression = "(?i)" + expression
	}
	return expression, err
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
