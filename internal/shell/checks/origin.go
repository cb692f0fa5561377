package checks

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// installed are the folders, beside the home's own, from which a program is the one that its name says.
var (
	installed       = []string{"/bin", "/usr", "/opt", "/nix", "/snap", "/home/linuxbrew", "C:/Program Files", "C:/Program Files (x86)", "C:/ProgramData/chocolatey", "C:/Windows"}
	installedInHome = []string{
		".cargo", "go", ".local", ".bun", ".deno", ".nvm", ".volta", ".pyenv", ".rbenv", ".asdf", ".dotnet", ".sdkman",
		"scoop", "AppData/Local/Programs", "AppData/Roaming/npm",
	}
)

// skipInterpreter reads "sh gradlew" as "./gradlew".
func (r *reader) skipInterpreter() {
	if r.next+1 == len(r.words) || !slices.Contains([]string{"sh", "bash", "ruby"}, r.words[r.next].Text) {
		return
	}
	script := r.words[r.next+1].Text
	if strings.HasPrefix(script, "-") {
		return
	}
	r.next++
	if !strings.Contains(script, "/") {
		r.words = slices.Clone(r.words)
		r.words[r.next].Text = "./" + script
	}
}

// findProgram reads a program's word, and notes where the program comes from. It gives nil for one that the table does not have.
func (r *reader) findProgram() *row {
	word := r.words[r.next]
	dir, name := path.Split(paths.Slashes(word.Text))
	name = withoutExtension(name)
	found := table().subs[name]
	if family := table().subs[strings.TrimRight(name, "0123456789.")]; found == nil && family != nil && family.has("versions") {
		found = family
		r.run.Launchers = append(r.run.Launchers, Launcher{Name: name})
	}
	if found == nil || word.Dynamic || name[0] == '@' {
		return nil
	}
	if dir != "" && !r.isGenuine(path.Clean(dir), name, found) {
		r.run.Args = append(r.run.Args, Arg{Text: word.Text, Key: path.Join(dir, name), Class: classProgram})
	}
	r.next++
	return found
}

// withoutExtension gives go for Go.exe.
func withoutExtension(name string) string {
	extension := path.Ext(name)
	if !slices.Contains([]string{".exe", ".cmd", ".bat"}, strings.ToLower(extension)) {
		return name
	}
	return strings.ToLower(strings.TrimSuffix(name, extension))
}

func (r *reader) isGenuine(dir, name string, program *row) bool {
	full := dir
	if r.cwd != "" {
		full = paths.Join(r.run.Dir, dir)
	}
	from, _ := program.inherits("from")
	switch {
	case program.traits["wrapper"] == name && r.relative(full) == ".":
		r.run.Launchers = append(r.run.Launchers, Launcher{Name: "./" + name})
	case program.traits["wrapper"] == "bin" && r.relative(full) == "bin":
		r.run.Launchers = append(r.run.Launchers, Launcher{Name: "bin/" + name, Gives: from})
	case from == "node" && r.isOwnModules(full):
		r.run.Launchers = append(r.run.Launchers, Launcher{Name: "npx", Gives: from})
	case from == "python" && r.cwd == "" && !paths.IsAbs(dir) && slices.Contains([]string{"bin", "Scripts"}, path.Base(dir)), IsVenv(paths.Dir(full)) && r.cwd != "":
		r.useVenv(paths.Dir(full))
	default:
		return r.isInstalled(dir)
	}
	return true
}

// isOwnModules holds for the node_modules/.bin of the tool's folder, or of one above it.
func (r *reader) isOwnModules(dir string) bool {
	top, is := strings.CutSuffix("/"+strings.TrimPrefix(dir, "/"), "/node_modules/.bin")
	return is && (r.cwd == "" || strings.HasPrefix("/"+strings.TrimPrefix(r.run.Dir, "/")+"/", top+"/"))
}

func (r *reader) isInstalled(dir string) bool {
	holds := func(folder string) bool {
		_, isInside := paths.Rel(folder, dir)
		return isInside
	}
	isProjects := r.cwd != "" && r.cwd != r.home && holds(r.cwd)
	return !isProjects && (slices.ContainsFunc(installed, holds) ||
		r.home != "" && slices.ContainsFunc(installedInHome, func(folder string) bool { return holds(r.home + "/" + folder) }))
}

func (r *reader) useVenv(dir string) {
	if dir != "" {
		r.run.Venv = dir
		r.run.Launchers = append(r.run.Launchers, Launcher{Name: "venv", Gives: "python"})
	}
}

// IsVenv reports whether a folder is a virtual environment of Python.
func IsVenv(dir string) bool {
	_, err := os.Stat(dir + "/pyvenv.cfg")
	return err == nil
}
