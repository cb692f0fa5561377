package hosts

import (
	"errors"
	"os/exec"
	"path/filepath"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/places"
)

// ErrNoHome says that a user's settings have no place.
var ErrNoHome = errors.New("HOME is not set, so the user's settings cannot be found")

// Setup is what Inspect finds.
type Setup struct {
	// Found says that the host's program or one of its folders is there.
	Found bool
	// Hooks has an entry for each file that makes the host call skillgate.
	Hooks []Installed
	// RunsOnce says that the host takes the hooks of all those files for one.
	RunsOnce bool
	Problems []Problem
	// NoWitness says what keeps the host's shell from the witness. The gates work without it.
	NoWitness *Problem
}

// Installed is a file that makes a host call skillgate.
type Installed struct {
	File string
	// Command is what the host runs before a tool, with the host's name; nil if that cannot be told.
	Command []string
	// Borrowed says that the file is another host's, whose hooks this one runs too.
	Borrowed bool
	// Managed says that the file is an administrator's.
	Managed bool
}

// Problem is something that keeps the gates from working, and what the user can do about it.
type Problem struct {
	What string `json:"problem"`
	Cure string `json:"cure"`
}

// UserFolder gives a host's; "" without a home.
func (t Target) UserFolder(host string) string { return places.Of(host).User(t.Variables) }

// Has reports whether a host's program is on the PATH, or one of its folders exists.
func (t Target) Has(host string) bool {
	_, err := exec.LookPath(host)
	row := places.Of(host)
	sign := row.Folder
	if row.SharesFolder {
		sign = filepath.Join(row.Folder, row.Settings[0])
	}
	return err == nil || paths.IsDir(t.UserFolder(host)) || (sign != "" && paths.Exists(filepath.Join(t.Root, sign)))
}

// Apply makes changes in order until one fails, and gives the files that they changed.
func (t Target) Apply(changes ...func(Target) ([]string, error)) (changed []string, err error) {
	for _, change := range changes {
		files, err := change(t)
		changed = append(changed, files...)
		if err != nil {
			return changed, err
		}
	}
	return changed, nil
}

// InitCure is the cure for hooks that are missing or out of date.
func InitCure(host string, user bool) string {
	if user {
		host += " --user"
	}
	return "Run `skillgate init --host " + host + "`."
}

// NearestRuling gives what a host's list of folders says of the nearest one that holds root; the zero value if none does.
func NearestRuling[T any](rulings map[string]T, root string) T {
	nearest := ""
	for dir := range rulings {
		_, holds := paths.Rel(paths.Real(paths.Clean(dir)), root)
		if holds && len(dir) > len(nearest) {
			nearest = dir
		}
	}
	return rulings[nearest]
}
