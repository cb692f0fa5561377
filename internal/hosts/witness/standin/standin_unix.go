//go:build unix

package standin

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// The shell code sets these two: the files for this shell's notes, one a line, and the shell's name.
const (
	notesVariable = "SKILLGATE_NOTES"
	shellVariable = "SKILLGATE_SHELL"
)

// TakeOver returns only if this process was not started as a stand-in.
func TakeOver() {
	switch args := os.Args; {
	case len(args) == 0:
	case isLinked(args[0]):
		os.Exit(standIn(args, false))
	case len(args) == 2 && args[1] == Flag:
		_, _ = os.Stdout.WriteString("ready\n") // A shell that hears nothing does without the witness.
		os.Exit(0)
	case len(args) > 2 && args[1] == Flag:
		os.Exit(standIn(args[2:], true))
	}
}

func isOwnFolder(dir string) bool { return strings.HasSuffix(filepath.Dir(dir), "/witness/"+Folder) }

// isLinked reports whether a program's first word led to one of the links in Folder.
func isLinked(word string) bool {
	if strings.Contains(word, "/") {
		return isOwnFolder(filepath.Dir(word))
	}
	return slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return isOwnFolder(dir) && filepath.Base(dir) == word
	})
}

func standIn(argv []string, direct bool) (status int) {
	if isOwnFolder(filepath.Dir(argv[0])) {
		argv[0] = filepath.Base(argv[0])
	}
	// What the real program starts is no run of the line's own, and must not come back here.
	noteFiles := filesExpecting(argv)
	leaveEnvironment()
	path, err := find(argv[0])
	if err != nil {
		return complain(argv[0], err)
	}
	if _, isSet := os.LookupEnv("_"); isSet {
		_ = os.Setenv("_", path) // The name is valid.
	}
	if len(noteFiles) == 0 {
		return complain(argv[0], start(path, argv, func(path string, argv []string) error { return syscall.Exec(path, argv, os.Environ()) }))
	}
	note := Note{Direct: direct, Started: time.Now(), Argv: argv}
	note.Cwd, _ = syscall.Getwd() // A note without a folder counts for no check.
	end, err := supervise(path, argv)
	if err != nil {
		return complain(argv[0], err)
	}
	note.Status = statusOf(end)
	for _, file := range noteFiles {
		leave(note, file)
	}
	return imitate(end)
}

// filesExpecting gives the files of the calls for which these words are a check.
func filesExpecting(argv []string) (files []string) {
	for file := range strings.Lines(os.Getenv(notesVariable)) {
		file = strings.TrimSuffix(file, "\n")
		expected, _ := os.ReadFile(filepath.Join(filepath.Dir(file), ExpectedFile)) // It is gone when its call has ended.
		isRun := func(words []string) bool {
			return filepath.Base(words[0]) == filepath.Base(argv[0]) && slices.Equal(words[1:], argv[1:])
		}
		if slices.ContainsFunc(records(string(expected)), isRun) {
			files = append(files, file)
		}
	}
	return files
}

// leaveEnvironment takes the witness out of the environment. The names are valid, so nothing fails.
func leaveEnvironment() {
	if path, isSet := os.LookupEnv("PATH"); isSet {
		_ = os.Setenv("PATH", strings.Join(slices.DeleteFunc(strings.Split(path, ":"), isOwnFolder), ":"))
	}
	if filepath.Base(os.Getenv("BASH_ENV")) == StartupFile {
		_ = os.Unsetenv("BASH_ENV")
	}
	if own := os.Getenv(OwnBashEnv); own != "" {
		_ = os.Setenv("BASH_ENV", own)
	}
	for _, name := range []string{notesVariable, shellVariable, OwnBashEnv} {
		_ = os.Unsetenv(name)
	}
}

var errNotFound = errors.New("command not found")

// find searches as a shell does, which also takes relative folders, and last a file that it may not run.
func find(name string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	const mayExecute = 1
	err := errNotFound
	for dir := range strings.SplitSeq(os.Getenv("PATH"), ":") {
		if dir == "" {
			dir = "."
		}
		path := strings.TrimSuffix(dir, "/") + "/" + name
		info, statErr := os.Stat(path)
		if statErr != nil || info.IsDir() {
			continue
		}
		err = syscall.Access(path, mayExecute)
		if err == nil {
			return path, nil
		}
	}
	return "", err
}

// start gives a script without a #! line to a shell, as shells do.
func start(path string, argv []string, launch func(path string, argv []string) error) error {
	err := launch(path, argv)
	if !errors.Is(err, syscall.ENOEXEC) {
		return err
	}
	shell, err := find("bash")
	if err != nil {
		shell = "/bin/sh"
	}
	return launch(shell, append([]string{shell, path}, argv[1:]...))
}

// complain gives a shell's status for a program that does not start.
func complain(name string, cause error) (status int) {
	_, _ = os.Stderr.WriteString(name + ": " + cause.Error() + "\n") // The status says it too.
	if errors.Is(cause, errNotFound) || errors.Is(cause, syscall.ENOENT) {
		return 127
	}
	return 126
}

// leave fails in silence: the run then counts as far as its line shows.
func leave(note Note, file string) {
	notes, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	_, _ = notes.WriteString(note.Record())
	_ = notes.Close()
}
