package starter

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// maxManifestBytes limits a build file. A larger one counts as empty.
const maxManifestBytes = 1 << 20

// check is how one language of a project is tested.
type check struct {
	// commands are ways to say the same; none if the language has no tests here.
	commands []string
	// sources are the files that a pass speaks for; none if the project does not use the language.
	sources []string
}

// project is a root folder.
type project string

func (p project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return paths.Exists(filepath.Join(string(p), name)) })
}

// text joins the content of those of the files that can be read.
func (p project) text(names ...string) (text string) {
	for _, name := range names {
		content, _ := textfile.Read(filepath.Join(string(p), name), maxManifestBytes)
		text += strings.ReplaceAll(content, "\r\n", "\n") + "\n"
	}
	return text
}

// checks gives one check for each language, or the Makefile's for them all.
func (p project) checks() []check {
	languages := []check{p.golang(), p.node(), p.python(), p.cargo()}
	if command, makefile := p.makeCommand(); command != "" {
		var sources []string
		for _, language := range languages {
			sources = append(sources, language.sources...)
		}
		if len(sources) == 0 {
			sources = []string{"**/*.{c,cc,cpp,h,hpp,go,java,js,ts,py,R,rb,rs,sh}"}
		}
		return []check{{[]string{command}, append(sources, makefile)}}
	}
	return slices.DeleteFunc(languages, func(c check) bool { return len(c.commands) == 0 })
}

func (p project) makeCommand() (command, makefile string) {
	makeRule := regexp.MustCompile(`(?m)^([^\s:=#][^:=#\n]*)::?(?:[^:=]|$)`)
	for _, name := range []string{"GNUmakefile", "Makefile", "makefile"} {
		var targets []string
		for _, rule := range makeRule.FindAllStringSubmatch(p.text(name), -1) {
			targets = append(targets, strings.Fields(rule[1])...)
		}
		for _, target := range []string{"check", "test"} {
			if slices.Contains(targets, target) {
				return "make " + target, name
			}
		}
	}
	return "", ""
}

func (p project) golang() check {
	usedModule := regexp.MustCompile(`(?m)^\s*(?:use\s+)?"?([\w./-]+)"?\s*(?://.*)?$`)
	// In a workspace, ./... stops at the edge of each module.
	var patterns []string
	for _, use := range usedModule.FindAllStringSubmatch(p.text("go.work"), -1) {
		if filepath.IsLocal(use[1]) && p.has(path.Join(use[1], "go.mod")) {
			patterns = append(patterns, "./"+path.Join(use[1], "..."))
		}
	}
	if len(patterns) == 0 && p.has("go.mod") {
		patterns = []string{"./..."}
	}
	if len(patterns) == 0 {
		return check{}
	}
	return check{[]string{"go test " + strings.Join(patterns, " ")}, []string{"**/*.go", "**/go.{mod,sum}"}}
}

func (p project) cargo() check {
	if !p.has("Cargo.toml") {
		return check{}
	}
	commands := []string{"cargo test --workspace"}
	if !strings.Contains(p.text("Cargo.toml"), "[workspace") {
		commands = slices.Insert(commands, 0, "cargo test")
	}
	return check{commands, []string{"**/*.rs", "**/Cargo.toml"}}
}

func (p project) python() check {
	manifests := []string{"pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "requirements.txt", "requirements-dev.txt", "Pipfile", "manage.py"}
	if !p.has(manifests...) {
		return check{}
	}
	found := check{sources: []string{"**/*.py", "**/pyproject.toml"}}
	testFiles, _ := filepath.Glob(filepath.Join(string(p), "test*.py"))
	switch usesPytest := p.has("pytest.ini", "conftest.py") || strings.Contains(p.text(manifests...), "pytest"); {
	case !usesPytest && p.has("manage.py"):
		found.commands = []string{"python manage.py test", "python3 manage.py test"}
	case usesPytest || p.has("tests", "test") || len(testFiles) > 0:
		found.commands = []string{"pytest", "python -m pytest", "python3 -m pytest"}
	default:
		return found
	}
	for _, runner := range [][2]string{{"uv.lock", "uv"}, {"poetry.lock", "poetry"}, {"pdm.lock", "pdm"}, {"Pipfile", "pipenv"}} {
		if p.has(runner[0]) {
			found.commands = slices.Insert(found.commands, 0, runner[1]+" run "+found.commands[0])
			break
		}
	}
	return found
}
