// Package witness observes the true status of a check that a shell line hides, as `check | tail` does.
//
// Each host's shell reads a startup file before a command. Before a call that holds a check, the hook leaves a file that
// names the check's program. A shell that starts meanwhile puts a stand-in (package standin) in that program's place,
// and writes down its own command line. After the call, the hook takes the notes of the shell that ran the call's line.
// At any other time there is no stand-in on any PATH.
package witness

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness/standin"
)

var (
	//go:embed startup.sh
	startupCode string
	//go:embed startup.zsh
	zshCode string
)

// PortableBashEnv names the startup file on any machine, since bash expands BASH_ENV.
const PortableBashEnv = "${SKILLGATE_HOME:-${XDG_STATE_HOME:-$HOME/.local/state}/skillgate}/witness/" + standin.StartupFile

const maxFileBytes = 1 << 20

// Witness is that of one state folder.
type Witness struct {
	home      string
	variables settings.Variables
}

// New gives the user's witness, or says why there is none.
func New(variables settings.Variables) (*Witness, error) {
	state := variables.StateDir()
	wanted := variables.Bool("SKILLGATE_WITNESS")
	switch {
	case wanted != nil && !*wanted:
		return nil, errors.New("SKILLGATE_WITNESS switches it off")
	case runtime.GOOS == "windows":
		return nil, errors.New("there is none on Windows")
	case state == "":
		return nil, errors.New("neither HOME nor SKILLGATE_HOME names a folder")
	case strings.ContainsAny(state, ":\n$`\\"):
		return nil, errors.New("the path of the state folder has a character that PATH or BASH_ENV cannot hold")
	}
	return &Witness{filepath.Join(state, "witness"), variables}, nil
}

func (w *Witness) startupFile() string { return filepath.Join(w.home, standin.StartupFile) }

// ZshFolder is the ZDOTDIR that makes zsh read the startup file.
func (w *Witness) ZshFolder() string { return filepath.Join(w.home, "zsh") }

// Prepare writes the startup files, unless they are this version's already.
func (w *Witness) Prepare() error {
	if err := os.MkdirAll(w.home, 0o700); err != nil {
		return err
	}
	// A checkout on Windows may have changed the line ends of the embedded files.
	filled := strings.NewReplacer("@HOME@", quote(w.home), "\r", "")
	return errors.Join(
		update(w.startupFile(), filled.Replace(startupCode)),
		update(filepath.Join(w.ZshFolder(), ".zshenv"), filled.Replace(zshCode)),
	)
}

func update(file, content string) error {
	present, err := textfile.Read(file, maxFileBytes)
	if err == nil && present == content {
		return nil
	}
	return textfile.Replace(file, []byte(content), 0o600)
}

// ShellVariables make bash and zsh read the startup file, and then the user's own.
type ShellVariables struct {
	BashEnv    string `json:"BASH_ENV"`
	OwnBashEnv string `json:"SKILLGATE_BASH_ENV,omitempty"`
	Zdotdir    string `json:"ZDOTDIR"`
	OwnZdotdir string `json:"SKILLGATE_ZDOTDIR,omitempty"`
}

// ShellVariables are for a host whose plugin can set them.
func (w *Witness) ShellVariables() *ShellVariables {
	set := &ShellVariables{BashEnv: w.startupFile(), Zdotdir: w.ZshFolder()}
	if own := w.variables["BASH_ENV"]; !IsStartupFile(own) {
		set.OwnBashEnv = own
	}
	if own := w.variables["ZDOTDIR"]; own != set.Zdotdir {
		set.OwnZdotdir = own
	}
	return set
}

// IsStartupFile reports whether a value of BASH_ENV is skillgate's.
func IsStartupFile(bashEnv string) bool { return filepath.Base(bashEnv) == standin.StartupFile }

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
