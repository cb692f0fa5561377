// Package pin registers managed actions in a policy file and refreshes their hashes. The rest of the file stays as it is.
package pin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/jsonedit"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

const (
	byteOrderMark = "\ufeff"
	emptyPolicy   = "{\n  \"version\": 1\n}\n"
)

// Editor holds a policy file while it is changed. It need not load: a hash may be missing.
type Editor struct {
	path     string
	original []byte
	file     *jsonedit.File
	// err is the first failed edit. Later edits do nothing, and Save reports it.
	err error
}

// Open reads a policy file, or starts one.
func Open(path string) (*Editor, error) {
	original, err := readIfThere(path)
	if err != nil {
		return nil, err
	}
	text := []byte(emptyPolicy)
	if original != nil {
		text = policy.Text(original)
	}
	file, err := jsonedit.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not valid JSON: %s", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return &Editor{path: path, original: original, file: file}, nil
}

func readIfThere(path string) ([]byte, error) {
	content, err := textfile.ReadBytes(path, policy.MaxPolicyBytes)
	if textfile.IsAbsent(err) {
		return nil, nil
	}
	return content, err
}

func (e *Editor) get(pointer string, into any) {
	if _, err := e.file.Get(pointer, into); err != nil && e.err == nil {
		e.err = fmt.Errorf("%s: %s has the wrong form; `skillgate check` says more", e.path, pointer)
	}
}

func (e *Editor) set(pointer string, value any) {
	if e.err == nil {
		e.err = e.file.Set(pointer, value)
	}
}

func (e *Editor) actions() (actions []Action) {
	e.get("/actions", &actions)
	return actions
}

func (e *Editor) remove(pointer string) {
	if e.err == nil {
		e.err = e.file.Remove(pointer)
	}
}

// needVersion2 raises only a policy that this editor starts. The version of an existing one is its author's choice.
func (e *Editor) needVersion2() {
	if e.original == nil {
		e.set("/version", 2)
	}
}

type runs struct {
	Runs string `json:"runs"`
}

// Protect adds strings and programs to the protect list, and reports whether the list then covers a command.
func (e *Editor) Protect(words, programs []string, command string) (covered bool) {
	var entries []json.RawMessage
	e.get("/protect", &entries)
	var knownWords, knownPrograms []string
	for _, entry := range entries {
		var word string
		var program runs
		if json.Unmarshal(entry, &word) == nil {
			knownWords = append(knownWords, word)
		} else if json.Unmarshal(entry, &program) == nil {
			knownPrograms = append(knownPrograms, program.Runs)
		}
	}
	for _, word := range words {
		if !slices.Contains(knownWords, word) {
			e.set("/protect/-", word)
			knownWords = append(knownWords, word)
		}
	}
	for _, program := range programs {
		if !slices.Contains(knownPrograms, program) {
			e.set("/protect/-", runs{program})
			e.needVersion2()
			knownPrograms = append(knownPrograms, program)
		}
	}
	return slices.ContainsFunc(knownWords, func(word string) bool { return strings.Contains(command, word) }) ||
		slices.ContainsFunc(knownPrograms, func(program string) bool { return strings.Contains(command, path.Base(program)) })
}

// Save writes the file if it has changed, loads as a policy, and nobody else has edited it meanwhile.
func (e *Editor) Save(home string) (changed bool, err error) {
	text := e.file.Bytes()
	if e.err != nil {
		return false, e.err
	}
	if _, problems := policy.Parse(text, e.path, home); problems.HasError() {
		return false, fmt.Errorf("nothing was written, since the policy would not load: %w", problems)
	}
	if e.original != nil && bytes.Equal(text, policy.Text(e.original)) {
		return false, nil
	}
	if now, err := readIfThere(e.path); err != nil || !bytes.Equal(now, e.original) {
		return false, errors.Join(err, fmt.Errorf("%s was edited meanwhile, so nothing was written; run this again", e.path))
	}
	if bytes.HasPrefix(e.original, []byte(byteOrderMark)) {
		text = append([]byte(byteOrderMark), text...)
	}
	return true, textfile.Replace(e.path, text, 0o644)
}
