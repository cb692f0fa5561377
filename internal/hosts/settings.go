package hosts

import (
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/hosts/hooksettings"
)

// TimeoutSeconds is well past the engine's own deadline, so that the engine's reason arrives first.
const TimeoutSeconds = 30

// Settings describes a host whose hooks are commands in JSON settings.
type Settings struct {
	// Host names the row of package places that says where the settings are.
	Host string
	// MergesEqual says that the host runs a command once, however many files name it.
	MergesEqual bool
	// Reads is what the host accepts besides plain JSON.
	Reads  hooksettings.Extras
	Events []string
	// Hook completes the hook of one event, which comes with its command and TimeoutSeconds.
	Hook func(hooksettings.Hook) hooksettings.Hook
	// Managed, if set, finds the managed settings that call skillgate.
	Managed func(Target) []Installed
}

// Hooks gives all of the host's hooks, for a command.
func (s Settings) Hooks(command []string) []hooksettings.Hook {
	hooks := make([]hooksettings.Hook, len(s.Events))
	for i, name := range s.Events {
		hooks[i] = s.Hook(hooksettings.Hook{Event: name, Type: "command", Command: hooksettings.Command(command, s.Host), Timeout: TimeoutSeconds})
	}
	return hooks
}

func (s Settings) managed(target Target) []Installed {
	if s.Managed == nil {
		return nil
	}
	return s.Managed(target)
}

// OrExit makes a hook's command end with a certain status whenever it fails, as when its program is gone.
func OrExit(command string, status int) string {
	if runtime.GOOS == "windows" {
		return command // Windows PowerShell has no ||.
	}
	return command + " || exit " + strconv.Itoa(status)
}

// places gives the project's settings, its private ones and the user's. The last two may be "".
func (s Settings) places(target Target) (shared, private, user string) {
	host := places.Of(s.Host)
	shared = filepath.Join(target.Root, host.Folder, host.Settings[0])
	if host.PrivateSettings != "" {
		private = filepath.Join(target.Root, host.Folder, host.PrivateSettings)
	}
	if dir := target.UserFolder(s.Host); dir != "" {
		user = filepath.Join(dir, host.Settings[0])
	}
	return shared, private, user
}

// files gives the file to install into, then the others that may hold our hooks for the same target.
func (s Settings) files(target Target) ([]string, error) {
	shared, private, user := s.places(target)
	switch {
	case !target.User && target.Portable && private == "":
		return []string{shared}, nil
	case !target.User && target.Portable:
		return []string{shared, private}, nil
	case !target.User && private != "":
		return []string{private, shared}, nil
	case user == "":
		return nil, ErrNoHome
	case target.User:
		return []string{user}, nil
	}
	// A path of this machine stays out of a file that the team commits.
	return []string{user, shared}, nil
}

// Install is Host.Install. Beside managed hooks it adds none, since each call would be judged twice.
func (s Settings) Install(target Target) ([]string, error) {
	files, err := s.files(target)
	if err != nil || s.managed(target) != nil {
		return nil, err
	}
	editor := hooksettings.Editor{StateDir: target.Variables.StateDir()}
	if err := editor.Install(files[0], s.Hooks(target.Command)); err != nil || !target.Portable {
		return editor.Changed, err
	}
	// Hooks in both files would see every call twice.
	err = editor.Uninstall(files[1:]...)
	return editor.Changed, err
}

// Uninstall is Host.Uninstall.
func (s Settings) Uninstall(target Target) ([]string, error) {
	files, err := s.files(target)
	editor := hooksettings.Editor{StateDir: target.Variables.StateDir()}
	if err == nil {
		err = editor.Uninstall(files...)
	}
	return editor.Changed, err
}

// Files lists the settings that apply in the target's project, the user's last.
func (s Settings) Files(target Target) []string {
	shared, private, user := s.places(target)
	// The project may be the home folder itself.
	if user == shared {
		user = ""
	}
	return slices.DeleteFunc([]string{shared, private, user}, func(file string) bool { return file == "" })
}

// Inspect is the part of Host.Inspect that these hosts share.
func (s Settings) Inspect(target Target) Setup {
	setup := Setup{Found: target.Has(s.Host), Hooks: s.managed(target)}
	_, _, user := s.places(target)
	for _, file := range s.Files(target) {
		hooks, err := hooksettings.Installed(file)
		if err != nil {
			setup.Problems = append(setup.Problems, Problem{err.Error(), "Correct the file."})
		}
		if len(hooks) == 0 {
			continue
		}
		if extra := hooksettings.Unreadable(file, s.Reads); extra != "" {
			setup.Problems = append(setup.Problems, Problem{
				file + " has " + extra + ", so " + s.Host + " cannot read it, and runs none of its hooks.", "Save it as plain JSON in UTF-8.",
			})
		}
		setup.Hooks = append(setup.Hooks, Installed{File: file, Command: hooksettings.Words(hooks[0].Command)})
		if slices.ContainsFunc(hooks, func(hook hooksettings.Placed) bool { return hooksettings.FailsInPowerShell(hook.Command) }) {
			setup.Problems = append(setup.Problems, Problem{
				"A hook in " + file + " starts with a quoted path, which PowerShell does not run.", InitCure(s.Host, filepath.Dir(file) == target.UserFolder(s.Host)),
			})
		}
		missing := slices.DeleteFunc(slices.Clone(s.Events), func(name string) bool {
			return slices.ContainsFunc(hooks, func(hook hooksettings.Placed) bool { return hook.Event == name })
		})
		if len(missing) > 0 {
			setup.Problems = append(setup.Problems, Problem{
				file + " has no skillgate hook for " + strings.Join(missing, ", ") + ".", InitCure(s.Host, file == user),
			})
		}
	}
	setup.RunsOnce = s.MergesEqual && !slices.ContainsFunc(setup.Hooks, func(other Installed) bool { return !slices.Equal(other.Command, setup.Hooks[0].Command) })
	return setup
}

// SwitchedOff reports the first of the settings that switches all hooks off, by holding value at a JSON pointer.
func (s Settings) SwitchedOff(target Target, pointer string, value bool) []Problem {
	for _, file := range s.Files(target) {
		var found *bool
		if hooksettings.Get(file, pointer, &found); found != nil && *found == value {
			key := strings.ReplaceAll(pointer[1:], "/", ".")
			return []Problem{{file + " switches all hooks off.", "Remove " + key + " from it."}}
		}
	}
	return nil
}
