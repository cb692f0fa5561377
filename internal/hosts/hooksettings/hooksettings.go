// Package hooksettings adds skillgate's hooks to a host's JSON settings, and takes them out, touching nothing else.
package hooksettings

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/jsonedit"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// Hook is one command hook, in the form that all command-hook hosts share.
type Hook struct {
	Event     string `json:"-"`
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int    `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
}

type group struct {
	Hooks []json.RawMessage `json:"hooks"`
}

// Editor edits settings files, and lists those that it changed.
type Editor struct {
	// StateDir keeps what a file held before Install, so that Uninstall can restore it to the byte.
	StateDir string
	Changed  []string
}

const maxSettingsBytes = 16 << 20

// document is a settings file. raw is nil when there is none.
type document struct {
	*jsonedit.File
	path string
	raw  []byte
}

func open(path string) (*document, error) {
	raw, err := textfile.ReadBytes(path, maxSettingsBytes)
	if err != nil && !textfile.IsAbsent(err) {
		return nil, err
	}
	text := textfile.Decode(raw)
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	file, err := jsonedit.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not valid JSON, and was left as it is: %w", path, err)
	}
	return &document{file, path, raw}, nil
}

// Placed is one of our hooks in a file.
type Placed struct {
	Hook
	// Group is its place among the groups of its event, and Index its place in that group.
	Group, Index int
}

func (p Placed) pointer() string {
	return fmt.Sprintf("/hooks/%s/%d/hooks/%d", p.Event, p.Group, p.Index)
}

func (d *document) ourHooks() (found []Placed, err error) {
	var events map[string]json.RawMessage
	if _, err := d.Get("/hooks", &events); err != nil {
		return nil, fmt.Errorf(`%s: "hooks" is not an object, and the file was left as it is`, d.path)
	}
	for _, name := range slices.Sorted(maps.Keys(events)) {
		var groups []group
		_ = json.Unmarshal(events[name], &groups) // What has another form is not ours.
		for i, g := range groups {
			for j, raw := range g.Hooks {
				hook := Hook{Event: name}
				_ = json.Unmarshal(raw, &hook)
				if IsOurs(hook.Command) {
					found = append(found, Placed{hook, i, j})
				}
			}
		}
	}
	return found, nil
}

// Installed lists our hooks in a settings file.
func Installed(path string) ([]Placed, error) {
	d, err := open(path)
	if err != nil {
		return nil, err
	}
	return d.liveHooks()
}

// liveHooks refuses a file in which the host would take other hooks than those that we see.
func (d *document) liveHooks() ([]Placed, error) {
	repeated := d.RepeatedKeys("/hooks")
	if slices.Contains(d.RepeatedKeys(""), "hooks") {
		repeated = []string{"hooks"}
	}
	if repeated != nil {
		return nil, fmt.Errorf("%s has the key %q twice, and only the last counts; merge the two", d.path, repeated[0])
	}
	return d.ourHooks()
}

// Install adds each hook after those already there, or brings an earlier one of ours up to date in its place.
func (e *Editor) Install(path string, hooks []Hook) error {
	d, err := open(path)
	if err != nil {
		return err
	}
	present, err := d.liveHooks()
	if err != nil {
		return err
	}
	changed := false
	for _, hook := range hooks {
		switch i := slices.IndexFunc(present, func(p Placed) bool { return p.Event == hook.Event }); {
		case i < 0:
			err = d.Set("/hooks/"+hook.Event+"/-", map[string][]Hook{"hooks": {hook}})
		case present[i].Hook != hook:
			err = d.Set(present[i].pointer(), hook)
		default:
			continue
		}
		changed = true
		if err != nil {
			return fmt.Errorf("%s was left as it is: %w", path, err)
		}
	}
	if !changed {
		return nil
	}
	if len(present) == 0 {
		e.keepOriginal(d)
	}
	return e.write(path, d.Bytes())
}

// Uninstall removes our hooks, and whatever that leaves empty.
func (e *Editor) Uninstall(paths ...string) error {
	for _, path := range paths {
		d, err := open(path)
		if err != nil {
			return err
		}
		present, err := d.ourHooks()
		if err != nil {
			return err
		}
		if len(present) == 0 {
			continue
		}
		content, restored := e.original(d)
		if !restored {
			content, err = d.without(present)
			if err != nil {
				return err
			}
		}
		if err := e.write(path, content); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) without(hooks []Placed) ([]byte, error) {
	for _, hook := range slices.Backward(hooks) {
		steps := strings.Split(hook.pointer(), "/")
		// The hook, then its group, its event and "hooks", as far as each is left with nothing.
		for _, level := range []struct{ remove, ifEmpty int }{{6, 0}, {4, 5}, {3, 3}, {2, 2}} {
			var rest json.RawMessage
			if level.ifEmpty > 0 {
				if _, err := d.Get(strings.Join(steps[:level.ifEmpty], "/"), &rest); err != nil || len(rest) > len("[]") {
					break
				}
			}
			if err := d.Remove(strings.Join(steps[:level.remove], "/")); err != nil {
				return nil, err
			}
		}
	}
	return d.Bytes(), nil
}

// write removes the file when content is nil.
func (e *Editor) write(path string, content []byte) (err error) {
	if content == nil {
		err = os.Remove(path)
	} else {
		err = textfile.Replace(path, content, 0o644)
	}
	if err == nil {
		e.Changed = append(e.Changed, path)
	}
	return err
}

// Get decodes what a settings file holds at a JSON pointer. What is absent or unreadable leaves into as it is.
func Get(path, pointer string, into any) {
	if d, err := open(path); err == nil {
		_, _ = d.Get(pointer, into)
	}
}
