package facts

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/shell/findexpr"
)

func init() {
	register(kind[holdsNeed, []held]{
		name: "holds", provide: findHeld, Traits: Traits{Replayable: true},
		about: "protected folders in what is deleted",
	})
}

// holdsNeed asks which places of some kinds lie at or below each target.
type holdsNeed struct {
	Targets []holdsTarget
	// Names are the places' own names. They are looked for in each of Parents, and in the top levels of a target.
	Names, Parents []string
	// Litter matches the names of what does not matter inside a place.
	Litter string
	// NamedIn are globs, below the home, of files in which any path that is spelled out is a place too.
	NamedIn []string
}

type holdsTarget struct {
	Path   string
	Filter []string
	// Levels says how deep to look for Names.
	Levels int
	// Spares are those of Names that do not count below this target.
	Spares []string
}

type held struct {
	Target  string `json:"target"`
	Place   string `json:"place"`
	NamedIn string `json:"namedIn,omitempty"`
}

const (
	maxConfigBytes = 2 << 20
	// maxSubfolders bounds the folders of one level in which names are looked for.
	maxSubfolders = 200
)

// findHeld gives at most one place for each target.
func findHeld(ctx context.Context, s *Source, need holdsNeed) ([]held, error) {
	litter, err := regexp.Compile(need.Litter)
	if err != nil {
		return nil, fatal{err}
	}
	known := map[string][]string{}
	for _, parent := range need.Parents {
		for _, name := range need.Names {
			known[name] = append(known[name], foldersNamed(parent, []string{name}, 1)...)
		}
	}
	configs, found := s.readConfigs(need.NamedIn), []held{}
	for _, target := range need.Targets {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		filter := findexpr.New(target.Filter)
		names := slices.DeleteFunc(slices.Clone(need.Names), func(name string) bool { return slices.Contains(target.Spares, name) })
		var places []string
		for _, name := range names {
			places = append(places, known[name]...)
		}
		places = append(places, foldersNamed(target.Path, names, target.Levels)...)
		if i := slices.IndexFunc(places, func(place string) bool { return filter.Reaches(target.Path, place, litter.MatchString) }); i >= 0 {
			found = append(found, held{Target: target.Path, Place: places[i]})
		} else if name := pickedByName(target.Filter, names); name != "" {
			found = append(found, held{Target: target.Path, Place: path.Join(target.Path, "**", name)})
		} else if i := slices.IndexFunc(configs, func(c config) bool { return c.names(target.Path) }); i >= 0 && len(target.Filter) == 0 {
			found = append(found, held{target.Path, target.Path, configs[i].path})
		}
	}
	return found, nil
}

// pickedByName gives the name that a filter singles out, wherever a folder of that name may be.
func pickedByName(words, names []string) string {
	picks := func(name string) bool {
		picked, _ := findexpr.New(words).Visit(findexpr.Entry{Rel: name, Type: os.ModeDir})
		return picked
	}
	for _, name := range names {
		if !strings.Contains(name, "/") && picks(name) && !picks(".other") && !picks("other"+name) {
			return name
		}
	}
	return ""
}

// foldersNamed lists the folders with these names in dir, and in its subfolders down to a number of levels.
func foldersNamed(dir string, names []string, levels int) (found []string) {
	if info, err := os.Lstat(dir); levels == 0 || err != nil || !info.IsDir() {
		return nil
	}
	for _, name := range names {
		found = append(found, slices.DeleteFunc(placesNamed(dir, name), func(place string) bool { return !paths.IsDir(place) })...)
	}
	if levels > 1 {
		children, _ := os.ReadDir(dir) // What cannot be listed cannot be deleted either.
		for _, child := range children[:min(len(children), maxSubfolders)] {
			found = append(found, foldersNamed(paths.Join(dir, child.Name()), names, levels-1)...)
		}
	}
	return found
}

// placesNamed takes a last * for any end of a name.
func placesNamed(dir, name string) (places []string) {
	start, isOpen := strings.CutSuffix(paths.Join(dir, name), "*")
	if !isOpen {
		return []string{start}
	}
	entries, _ := os.ReadDir(paths.Dir(start)) // What cannot be listed cannot be deleted either.
	for _, entry := range entries {
		if strings.HasPrefix(strings.ToLower(entry.Name()), strings.ToLower(path.Base(start))) {
			places = append(places, paths.Join(paths.Dir(start), entry.Name()))
		}
	}
	return places
}

// config is a file's text in lower case, with forward slashes and the home spelled out.
type config struct{ path, text string }

func (s *Source) readConfigs(globs []string) (configs []config) {
	home := s.Input.Home
	if home == "" {
		return nil
	}
	unify := strings.NewReplacer(`\\`, "/", `\`, "/")
	expand := strings.NewReplacer("~/", home+"/", "$HOME/", home+"/", "${HOME}/", home+"/", "%USERPROFILE%/", home+"/")
	for _, pattern := range globs {
		files, _ := filepath.Glob(filepath.Join(home, pattern)) // A home with a bracket in its name matches nothing.
		for _, file := range files {
			if text, err := textfile.Read(file, maxConfigBytes); err == nil {
				configs = append(configs, config{filepath.ToSlash(file), strings.ToLower(expand.Replace(unify.Replace(text)))})
			}
		}
	}
	return configs
}

// names reports whether the text spells out the path, or one below it. /opt/application does not name /opt/app.
func (c config) names(target string) bool {
	target = strings.ToLower(target)
	for before, after, found := strings.Cut(c.text, target); found; before, after, found = strings.Cut(after, target) {
		after := strings.TrimLeft(after, ".") // A full stop may end the sentence.
		if (before == "" || !isNameByte(before[len(before)-1])) && (after == "" || !isNameByte(after[0])) {
			return true
		}
	}
	return false
}

func isNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '-' || c == '.'
}
