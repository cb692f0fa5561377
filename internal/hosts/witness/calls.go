package witness

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/decisionid"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness/standin"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// call is a shell call that holds a check, from its tool.before to its end.
type call struct {
	// stem is the path of its two files without their endings: .json for the hooks, and .sh for the shells.
	stem string

	Command    string `json:"command"`
	Cwd        string `json:"cwd"`
	Background bool   `json:"background"`
	// Folders are where shells leave their notes.
	Folders []string `json:"folders"`
}

// stem pairs as the engine does: by the call's id or, on a host that has none, by its command.
func (w *Witness) stem(e *event.Event) string {
	name := shortDigest(e.Session) + "-" + shortDigest(AgentOf(e)) + "-" + shortDigest(cmp.Or(e.Call, e.Tool.Command))
	return filepath.Join(w.home, "calls", name)
}

// AgentOf is "" for the main agent.
func AgentOf(e *event.Event) string {
	if e.Agent == nil {
		return ""
	}
	return e.Agent.ID
}

// readCall gives nil for a file that is no call's.
func readCall(file string) *call {
	stem, isCall := strings.CutSuffix(file, ".json")
	if !isCall {
		return nil
	}
	c := &call{stem: stem}
	encoded, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(encoded, c) != nil {
		return nil
	}
	return c
}

func (c *call) save() error {
	encoded, _ := json.Marshal(c) // Strings always encode.
	return writePrivate(c.stem+".json", string(encoded))
}

// remove leaves what it cannot remove: without the .sh file, no shell looks at the rest.
func (c *call) remove() {
	_ = os.Remove(c.stem + ".sh")
	for _, folder := range c.Folders {
		_ = os.RemoveAll(folder)
	}
	_ = os.Remove(c.stem + ".json")
}

// plainWord is all that may reach shell code, or name a stand-in: a plain name, alone or at the end of a plain path.
var plainWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(/?([\w.][\w.+-]*/)*)\w[\w.+-]*$`) })

// Expectation is what a tool.before was found to hold.
type Expectation struct {
	// Runs are the words with which each check will start.
	Runs [][]string
	// Root is the project's.
	Root string
	// Program is the binary that stands in.
	Program string
}

// Open has the shells that start from now on note the expected runs, and reports whether there is one that they can note.
func (w *Witness) Open(e *event.Event, expected Expectation) (bool, error) {
	// A host may use an id again.
	removeCalls([]string{w.stem(e) + ".json"})
	var words []string
	var records strings.Builder
	for _, argv := range expected.Runs {
		if len(argv) == 0 || !plainWord().MatchString(argv[0]) || strings.HasPrefix(filepath.Base(argv[0]), "skillgate") {
			continue
		}
		records.WriteString(standin.Record(argv...))
		if !slices.Contains(words, argv[0]) {
			words = append(words, argv[0])
		}
	}
	if words == nil {
		return false, nil
	}
	removeCalls(w.files("calls", "", callLifetime))
	if err := errors.Join(w.Prepare(), w.link(words, expected.Program)); err != nil {
		return false, err
	}
	c := &call{stem: w.stem(e), Command: e.Tool.Command, Cwd: paths.Real(paths.Clean(e.Cwd)), Background: e.Tool.Background}
	c.makeFolders(expected.Root, records.String())
	if c.Folders == nil {
		return false, errors.New("there is no folder for the notes")
	}
	line := "__skillgate_watch"
	for _, word := range slices.Concat([]string{expected.Program, c.Folders[0], c.Folders[len(c.Folders)-1]}, words) {
		line += " " + quote(word)
	}
	if err := errors.Join(c.save(), writePrivate(c.stem+".sh", line+"\n")); err != nil {
		c.remove()
		return false, err
	}
	return true, nil
}

// makeFolders makes the places to which a sandbox may write. Most share /tmp; for the others there is git's folder, where no tool looks.
func (c *call) makeFolders(root, expected string) {
	parents := []string{"/tmp"}
	gitFolder := filepath.Join(root, ".git")
	if info, err := os.Lstat(gitFolder); err == nil && info.IsDir() && !strings.Contains(root, "\n") {
		parents = append(parents, gitFolder)
	}
	for _, parent := range parents {
		folder, err := os.MkdirTemp(parent, "skillgate-notes-")
		if err != nil {
			continue
		}
		c.Folders = append(c.Folders, folder)
		_ = os.WriteFile(filepath.Join(folder, standin.ExpectedFile), []byte(expected), 0o600) // Without it, nothing is noted.
	}
}

// link makes the stand-ins. They outlive the call, since a shell may still have them on its PATH.
func (w *Witness) link(words []string, program string) error {
	for _, word := range words {
		link := filepath.Join(w.home, standin.Folder, word, word)
		target, _ := os.Readlink(link) // It may not be there yet.
		if target == program || strings.Contains(word, "/") {
			continue
		}
		fresh := link + "." + decisionid.New(time.Now())
		if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(program, fresh), os.Rename(fresh, link)); err != nil {
			return err
		}
	}
	return nil
}

// Close gives the runs of a call that has ended. missed says that it held a check, and that its shell did not take part.
func (w *Witness) Close(e *event.Event) (runs []event.Run, missed bool) {
	c := readCall(w.stem(e) + ".json")
	if c == nil {
		return nil, false
	}
	// The result has the command that ran, which another hook may have rewritten. That of a background job may have none.
	c.Command = cmp.Or(e.Tool.Command, c.Command)
	if e.Tool.Background {
		c.Background = true
		_ = c.save() // The call is then forgotten with its turn.
		return nil, false
	}
	defer c.remove()
	notesFile := c.ownNotes()
	if notesFile == "" {
		return nil, true
	}
	text, _ := textfile.ReadBytes(notesFile, maxFileBytes) // The line may not have reached its check.
	return ownRuns(standin.ReadNotes(string(text))), false
}

// FindProgram gives the binary that stands in: the hook's client beside this program, which starts faster, or else this program.
func FindProgram() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	client := filepath.Join(filepath.Dir(self), "skillgate-hook")
	if paths.Exists(client) {
		return client, nil
	}
	return self, nil
}
