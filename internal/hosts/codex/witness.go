package codex

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness/standin"
)

const (
	configName  = "config.toml"
	shellTable  = "[shell_environment_policy.set]"
	bashSetting = "BASH_ENV = '" + witness.PortableBashEnv + "'"
	// In the sandbox, a bash of the first level takes itself for a remote shell, and skips BASH_ENV.
	levelSetting = `SHLVL = "1"`
)

// configFiles gives the project's and the user's; that is "" without a home.
func configFiles(root string, variables settings.Variables) (project, user string) {
	host := places.Of(Host{}.Name())
	if dir := host.User(variables); dir != "" {
		user = filepath.Join(dir, configName)
	}
	return filepath.Join(root, host.Folder, configName), user
}

func usesZsh(variables settings.Variables) bool { return filepath.Base(variables["SHELL"]) == "zsh" }

// installWitness sets the shell's variables beside the hooks. ZDOTDIR needs a path of this machine, and goes into the user's file.
func installWitness(target hosts.Target) ([]string, error) {
	w, err := target.Witness()
	if w == nil || err != nil || hasOwnBashEnv(target) {
		return nil, err
	}
	project, user := configFiles(target.Root, target.Variables)
	lines := []string{bashSetting, levelSetting}
	if !target.User && target.Portable && !usesZsh(target.Variables) {
		return witness.Edit(project, func(text string) string { return withSettings(text, lines) })
	}
	if usesZsh(target.Variables) {
		set := w.ShellVariables()
		lines = append(lines, "ZDOTDIR = "+strconv.Quote(set.Zdotdir), "SKILLGATE_ZDOTDIR = "+strconv.Quote(set.OwnZdotdir))
	}
	changed, err := witness.Edit(user, func(text string) string { return withSettings(text, lines) })
	return changed, errors.Join(err, target.Share(user).Take())
}

func uninstallWitness(target hosts.Target) (changed []string, err error) {
	project, user := configFiles(target.Root, target.Variables)
	if !target.User {
		changed, err = witness.Edit(project, withoutSettings)
	}
	if err != nil || user == "" || !target.Share(user).Release() {
		return changed, err
	}
	more, err := witness.Edit(user, withoutSettings)
	return append(changed, more...), err
}

// withSettings leaves a text as it is if it would not be valid with the lines, as when it has the table in another form.
func withSettings(text string, lines []string) string {
	added := ""
	for _, line := range lines {
		added += witness.Marked(line)
	}
	if strings.Contains(text, added) {
		return text
	}
	rest := witness.Append(withoutSettings(text), "")
	edited := rest + witness.Marked(shellTable) + added
	header := regexp.MustCompile(`(?m)^[ \t]*` + regexp.QuoteMeta(shellTable) + `.*\n`).FindStringIndex(rest)
	if header != nil {
		edited = rest[:header[1]] + added + rest[header[1]:]
	} else if !takesTable(rest) {
		return text
	}
	if toml.Unmarshal([]byte(edited), &config{}) != nil {
		return text
	}
	return edited
}

// takesTable reports whether the table's header may follow a text. Our parser accepts one after an inline table or dotted keys, but Codex does not.
func takesTable(text string) bool {
	keys, err := toml.Decode(text, &config{})
	isInline := regexp.MustCompile(`(?m)^\s*["']?shell_environment_policy["']?\s*=`).MatchString(text)
	return err == nil && !isInline && !keys.IsDefined("shell_environment_policy", "set")
}

// withoutSettings keeps the table's header if the user has put settings under it.
func withoutSettings(text string) string {
	before, after, found := strings.Cut(text, strings.TrimSuffix(witness.Marked(shellTable), "\n"))
	if !found {
		return witness.Unmarked(text)
	}
	after = witness.Unmarked(strings.TrimPrefix(strings.TrimPrefix(after, "\r"), "\n"))
	if regexp.MustCompile(`\A(\s|#.*\n)*[^\s#\[]`).MatchString(after) {
		return before + shellTable + "\n" + after
	}
	return before + after
}

// bashEnv gives what Codex sets BASH_ENV to.
func bashEnv(target hosts.Target) string {
	project, user := configFiles(target.Root, target.Variables)
	for _, file := range []string{project, user} {
		var c struct {
			Policy struct{ Set map[string]string } `toml:"shell_environment_policy"`
		}
		text, _ := textfile.Read(file, maxConfigBytes) // What cannot be read sets nothing.
		if toml.Unmarshal([]byte(text), &c) == nil && c.Policy.Set["BASH_ENV"] != "" {
			return c.Policy.Set["BASH_ENV"]
		}
	}
	return ""
}

func hasOwnBashEnv(target hosts.Target) bool {
	return slices.ContainsFunc([]string{bashEnv(target), target.Variables["BASH_ENV"]}, func(value string) bool {
		return value != "" && !witness.IsStartupFile(value)
	})
}

func inspectWitness(target hosts.Target) *hosts.Problem {
	_, user := configFiles(target.Root, target.Variables)
	userText, _ := textfile.Read(user, maxConfigBytes) // What cannot be read sets nothing.
	switch {
	case !witness.IsStartupFile(bashEnv(target)):
		return &hosts.Problem{
			What: "Codex does not set BASH_ENV to skillgate's startup file.",
			Cure: hosts.InitCure("codex", false) + " It leaves alone a BASH_ENV of your own, and variables that are set in another form than " + shellTable +
				". Then add " + bashSetting + " and " + levelSetting + " yourself, and give your own file as " + standin.OwnBashEnv + ".",
		}
	case usesZsh(target.Variables) && !strings.Contains(userText, "SKILLGATE_ZDOTDIR"):
		return &hosts.Problem{What: "Your shell is zsh, and " + user + " does not lead it to skillgate's startup file.", Cure: hosts.InitCure("codex", false)}
	}
	return nil
}

// isWitnessed is asked at every event, so it parses nothing.
func isWitnessed(cwd string, variables settings.Variables) bool {
	root, _ := paths.FindUp(paths.Clean(cwd), filepath.Join(places.Of(Host{}.Name()).Folder, configName))
	project, user := configFiles(root, variables)
	return slices.ContainsFunc([]string{project, user}, func(file string) bool {
		text, _ := textfile.Read(file, maxConfigBytes) // What cannot be read sets nothing.
		return filepath.IsAbs(file) && strings.Contains(text, standin.StartupFile)
	})
}
