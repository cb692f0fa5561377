package witness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// mark ends each line that skillgate adds to a host's TOML or dotenv file.
const mark = " # skillgate's witness"

// Marked makes a line that Unmarked takes out again.
func Marked(line string) string { return line + mark + "\n" }

// IsMarked reports whether a line is skillgate's.
func IsMarked(line string) bool { return strings.HasSuffix(strings.TrimRight(line, " \r\n"), mark) }

// Unmarked gives a text without skillgate's lines.
func Unmarked(text string) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(text)), IsMarked), "")
}

// Append adds lines to a text whose last line may have no end.
func Append(text, lines string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + lines
}

// Edit changes a host's file, and gives it if that made a difference. A file that is left empty is removed.
func Edit(file string, change func(text string) string) (changed []string, err error) {
	text, err := textfile.Read(file, maxFileBytes)
	if err != nil && !textfile.IsAbsent(err) {
		return nil, err
	}
	switch edited := change(text); edited {
	case text:
		return nil, nil
	case "":
		err = os.Remove(file)
	default:
		err = textfile.Replace(file, []byte(edited), 0o600)
	}
	if err != nil {
		return nil, err
	}
	return []string{file}, nil
}

// Share is one installation's part in the lines of a user's file, which all projects read.
type Share struct {
	Variables settings.Variables
	File      string
	// Owner is a project's root, or "" for the user.
	Owner string
}

func (s Share) path() string {
	return filepath.Join(s.Variables.StateDir(), "witness", "shares", shortDigest(s.File), shortDigest(s.Owner))
}

// Take records that the owner needs the lines.
func (s Share) Take() error { return writePrivate(s.path(), "") }

// Release reports whether nobody needs the lines any more.
func (s Share) Release() (wasLast bool) {
	_ = os.Remove(s.path()) // It may never have been taken.
	others, _ := os.ReadDir(filepath.Dir(s.path()))
	return len(others) == 0
}
