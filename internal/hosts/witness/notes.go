package witness

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness/standin"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// shell is one that started while a call was open.
type shell struct {
	notesFile string
	// excess is how much longer its line is than the call's command.
	excess    int
	elsewhere bool
	started   time.Time
}

// bare drops what a host adds when it quotes a command into a line of its own.
var bare = strings.NewReplacer(`'`, "", `"`, "", `\`, "", " ", "", "\n", "")

// ownNotes finds the call's own shell among those of parallel calls, and gives the file of its notes; "" if there is none.
// No host but OpenCode tells a shell its call, so it is the shell whose line is closest to the command. Of equal ones, it is the first.
func (c *call) ownNotes() string {
	command := bare.Replace(c.Command)
	var shells []shell
	for _, folder := range c.Folders {
		entries, _ := os.ReadDir(folder) // A command may have cleaned it away.
		for _, entry := range entries {
			stem, isLine := strings.CutSuffix(filepath.Join(folder, entry.Name()), ".line")
			info, err := entry.Info()
			if !isLine || err != nil {
				continue
			}
			text, _ := textfile.Read(stem+".line", maxFileBytes) // What cannot be read holds no command.
			cwd, line, _ := strings.Cut(text, "\n")
			line = bare.Replace(line)
			if strings.Contains(line, command) {
				shells = append(shells, shell{stem + ".runs", len(line) - len(command), paths.Real(paths.Clean(cwd)) != c.Cwd, info.ModTime()})
			}
		}
	}
	if shells == nil {
		return ""
	}
	return slices.MinFunc(shells, closer).notesFile
}

func closer(a, b shell) int {
	switch {
	case a.elsewhere == b.elsewhere:
		return cmp.Or(cmp.Compare(a.excess, b.excess), a.started.Compare(b.started))
	case a.elsewhere:
		return 1
	}
	return -1
}

// ownRuns leaves out the runs that another program of the line may have started, with whatever variables.
// Those that the shell started are the line's own. Where it started none, a wrapper did, and the runs must agree.
func ownRuns(notes []standin.Note) (runs []event.Run) {
	for _, note := range notes {
		anyEqual := func(holds func(standin.Note) bool) bool {
			return slices.ContainsFunc(notes, func(other standin.Note) bool {
				return other.Cwd == note.Cwd && slices.Equal(other.Argv, note.Argv) && holds(other)
			})
		}
		if !note.Direct && anyEqual(func(other standin.Note) bool { return other.Direct }) {
			continue
		}
		run := event.Run{Argv: note.Argv, Cwd: note.Cwd, Started: note.Started}
		isDisputed := !note.Direct && anyEqual(func(other standin.Note) bool { return other.Status != note.Status })
		if note.Status != standin.Unknown && !isDisputed {
			run.OK = new(note.Status == standin.Passed)
		}
		if paths.IsAbs(run.Cwd) {
			runs = append(runs, run)
		}
	}
	return runs
}
