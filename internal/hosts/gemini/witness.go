package gemini

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness/standin"
)

const (
	envName     = ".env"
	bashSetting = "BASH_ENV='" + witness.PortableBashEnv + "'"
	maxEnvBytes = 1 << 20
)

func ownFolder() string { return places.Of(Host{}.Name()).Folder }

func userEnvFile(target hosts.Target) string {
	return filepath.Join(target.UserFolder(Host{}.Name()), envName)
}

// envFile gives the one file of variables that Gemini CLI reads: the nearest. If there is none, it gives the user's.
func envFile(target hosts.Target) string {
	var dirs []string
	for dir := target.Root; !target.User; dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
		if dir == filepath.Dir(dir) {
			break
		}
	}
	for _, dir := range append(dirs, filepath.Dir(target.UserFolder(Host{}.Name()))) {
		for _, file := range []string{filepath.Join(dir, ownFolder(), envName), filepath.Join(dir, envName)} {
			if paths.Exists(file) {
				return file
			}
		}
	}
	return userEnvFile(target)
}

// isEditable is false for a plain .env, which other programs read too. A new file before it would hide it from Gemini CLI.
// A link in a clone could lead to any file.
func isEditable(target hosts.Target, file string) bool {
	if file == userEnvFile(target) {
		return filepath.IsAbs(file)
	}
	return filepath.Base(filepath.Dir(file)) == ownFolder() && paths.Real(file) == file
}

func installWitness(target hosts.Target) ([]string, error) {
	w, err := target.Witness()
	file := envFile(target)
	if w == nil || err != nil || !isEditable(target, file) {
		return nil, err
	}
	changed, err := witness.Edit(file, func(text string) string {
		if regexp.MustCompile(`(?m)^\s*(export\s+)?BASH_ENV\b`).MatchString(text) {
			return text
		}
		return witness.Append(text, witness.Marked(bashSetting))
	})
	return changed, errors.Join(err, target.Share(file).Take())
}

func uninstallWitness(target hosts.Target) (changed []string, err error) {
	for _, file := range []string{envFile(target), userEnvFile(target)} {
		if isEditable(target, file) && target.Share(file).Release() {
			more, editErr := witness.Edit(file, witness.Unmarked)
			changed = append(changed, more...)
			err = errors.Join(err, editErr)
		}
	}
	return changed, err
}

func inspectWitness(target hosts.Target) *hosts.Problem {
	inherited, file := target.Variables["BASH_ENV"], envFile(target)
	text, _ := textfile.Read(file, maxEnvBytes) // What cannot be read sets nothing.
	export := "Put `export " + bashSetting + "` into your shell's profile"
	switch {
	case witness.IsStartupFile(inherited), inherited == "" && strings.Contains(text, standin.StartupFile):
		return nil
	case inherited != "" || strings.Contains(text, "BASH_ENV"):
		return &hosts.Problem{What: "BASH_ENV names a file of your own.", Cure: export + ", and give your own file as " + standin.OwnBashEnv + "."}
	case !isEditable(target, file):
		return &hosts.Problem{What: "Gemini CLI takes its variables from " + file + " alone, which skillgate does not edit.", Cure: export + "."}
	}
	return &hosts.Problem{What: file + " does not set BASH_ENV.", Cure: hosts.InitCure("gemini", false)}
}
