// Package standin is the part of the witness that runs in the agent's shell, in the place of a check's program.
// It starts the real program, and notes how a run of a check ended. It imports nothing heavy, because the hook client holds it.
package standin

import (
	"strconv"
	"strings"
	"time"
)

// What the stand-in and the shell code of package witness agree on.
const (
	// Flag comes before the words of the program to stand in for. Alone, it asks whether this program is a stand-in.
	Flag = "--stand-in"
	// Folder holds a folder for each program's name, with a link of that name to skillgate.
	Folder = "stand-ins"
	// ExpectedFile, beside the notes, holds the words of the runs to note, each as a Record.
	ExpectedFile = "expected"
	// StartupFile is the name of the file that BASH_ENV names.
	StartupFile = "skillgate-witness.sh"
	// OwnBashEnv holds the user's BASH_ENV while that names the StartupFile.
	OwnBashEnv = "SKILLGATE_BASH_ENV"
)

// Status is how a run ended.
type Status string

// The ends of a run.
const (
	Passed Status = "passed"
	Failed Status = "failed"
	// Unknown is the end of a run whose reader left before it.
	Unknown Status = "unknown"
)

// Note is one run of a check.
type Note struct {
	Status Status
	// Direct says that the shell itself started the run, and no program in between.
	Direct  bool
	Started time.Time
	Cwd     string
	Argv    []string
}

// Record encodes a list of words. No word of a command can hold a NUL.
func Record(words ...string) string {
	return strconv.Itoa(len(words)) + "\x00" + strings.Join(words, "\x00") + "\x00"
}

// records decodes as far as the text is whole.
func records(text string) (all [][]string) {
	fields := strings.Split(text, "\x00")
	for {
		count, err := strconv.Atoi(fields[0])
		if err != nil || count < 1 || count > len(fields)-2 {
			return all
		}
		all = append(all, fields[1:1+count])
		fields = fields[1+count:]
	}
}

// Record encodes the note.
func (n Note) Record() string {
	head := []string{string(n.Status), strconv.FormatBool(n.Direct), strconv.FormatInt(n.Started.UnixNano(), 10), n.Cwd}
	return Record(append(head, n.Argv...)...)
}

// ReadNotes decodes a file of notes, and skips what is none.
func ReadNotes(text string) (notes []Note) {
	for _, fields := range records(text) {
		if len(fields) < 5 {
			continue
		}
		started, err := strconv.ParseInt(fields[2], 10, 64)
		if err != nil {
			continue
		}
		notes = append(notes, Note{Status(fields[0]), fields[1] == "true", time.Unix(0, started), fields[3], fields[4:]})
	}
	return notes
}
