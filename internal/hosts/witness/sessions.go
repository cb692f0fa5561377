package witness

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// How long the files stay of a call, or a session, whose end was never reported.
const (
	callLifetime    = 12 * time.Hour
	sessionLifetime = 30 * 24 * time.Hour
)

// shortDigest makes a file name of any text.
func shortDigest(text string) string { return store.Digest([]byte(text))[:24] }

func (w *Witness) sessionFile(session string) string {
	return filepath.Join(w.home, "sessions", shortDigest(session))
}

// Join adds the startup file to the shell code that a host runs before each command of a session.
func (w *Witness) Join(session, codeFile string) error {
	if err := w.Prepare(); err != nil {
		return err
	}
	line := "[ ! -r " + quote(w.startupFile()) + " ] || . " + quote(w.startupFile()) + "\n"
	present, _ := textfile.Read(codeFile, maxFileBytes) // The host may not have made it.
	if !strings.Contains(present, line) {
		// Other hooks append to it at the same time.
		file, err := os.OpenFile(codeFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		_, err = file.WriteString("\n" + line)
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	for _, old := range w.files("sessions", "", sessionLifetime) {
		_ = os.Remove(old) // The next session tries again.
	}
	return writePrivate(w.sessionFile(session), "")
}

// HasJoined reports whether Join has worked for a session.
func (w *Witness) HasJoined(session string) bool { return paths.Exists(w.sessionFile(session)) }

// EndTurn forgets the calls that never ran, such as those that the user refused. Background calls go on.
func (w *Witness) EndTurn(session, agent string) {
	for _, file := range w.files("calls", shortDigest(session)+"-"+shortDigest(agent), 0) {
		if call := readCall(file); call != nil && !call.Background {
			call.remove()
		}
	}
}

// EndSession forgets all of a session's calls.
func (w *Witness) EndSession(session string) {
	removeCalls(w.files("calls", shortDigest(session), 0))
}

func removeCalls(files []string) {
	for _, file := range files {
		if call := readCall(file); call != nil {
			call.remove()
		}
	}
}

// files lists those of a folder that have a prefix, and at least an age.
func (w *Witness) files(folder, prefix string, age time.Duration) (found []string) {
	entries, _ := os.ReadDir(filepath.Join(w.home, folder)) // It is made when first needed.
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), prefix) && (age == 0 || time.Since(info.ModTime()) >= age) {
			found = append(found, filepath.Join(w.home, folder, entry.Name()))
		}
	}
	return found
}

// writePrivate writes a file in one step. It need not outlive a crash, so it does not wait for the disk.
func writePrivate(file, content string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(file+".new", []byte(content), 0o600); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}
