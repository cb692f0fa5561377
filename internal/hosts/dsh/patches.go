package dsh

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

const maxPatchBytes = 1 << 20

// Our entry is JSON, which fits into a YAML list of either style.
const (
	entryFormat  = `{"insert": [{"id": "skillgate", "name": %s}]}`
	entryPattern = `\{"insert": \[\{"id": "skillgate", "name": "(?:[^"\\]|\\.)*"\}\]\}`
)

// patches is a cordis.patch.yml. It is edited as text, so that comments, tags and layout stay.
type patches struct {
	path, text string
	// mark is the file's byte order mark, if it has one.
	mark string
}

func openPatches(path string) (*patches, error) {
	raw, err := textfile.ReadBytes(path, maxPatchBytes)
	if err != nil && !textfile.IsAbsent(err) {
		return nil, err
	}
	p := &patches{path: path, text: string(textfile.Decode(raw))}
	if strings.HasPrefix(string(raw), "\uFEFF") {
		p.mark = "\uFEFF"
	}
	if _, err := parseList(p.text); err != nil {
		return nil, fmt.Errorf("%s was left as it is: %w", path, err)
	}
	return p, nil
}

// parseList takes a file without content for an empty list.
func parseList(text string) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 || (document.Content[0].Tag == "!!null" && document.Content[0].Value == "") {
		return &yaml.Node{Column: 1}, nil
	}
	if document.Content[0].Kind != yaml.SequenceNode {
		return nil, errors.New("it is not a YAML list")
	}
	return document.Content[0], nil
}

// lists reports whether any entry names the plugin, be it ours or the user's own.
func (p *patches) lists() bool {
	var names func(*yaml.Node) bool
	names = func(node *yaml.Node) bool {
		return strings.HasSuffix(node.Value, pluginFile) || slices.ContainsFunc(node.Content, names)
	}
	list, err := parseList(p.text)
	return err == nil && names(list)
}

func (p *patches) withoutEntry() string {
	return regexp.MustCompile(`(?m)^ *- `+entryPattern+`\r?(\n|\z)|\r?\n *- `+entryPattern+`\z|`+entryPattern+`,`).ReplaceAllString(p.text, "")
}

func (p *patches) add(pluginPath string) ([]string, error) {
	if filepath.VolumeName(pluginPath) != "" {
		pluginPath = "file:///" + filepath.ToSlash(pluginPath)
	}
	quoted, _ := json.Marshal(pluginPath) // A string always encodes.
	entry, rest := fmt.Sprintf(entryFormat, quoted), &patches{text: p.withoutEntry()}
	if rest.lists() || (p.lists() && strings.Contains(p.text, entry)) {
		return nil, nil
	}
	list, err := parseList(rest.text)
	if err == nil {
		text := insert(rest.text, list, entry)
		if after, err := parseList(text); err == nil && len(after.Content) == len(list.Content)+1 {
			return p.write(text)
		}
	}
	return nil, fmt.Errorf("%s has a layout that skillgate cannot edit; add this entry to its list: %s", p.path, entry)
}

func insert(text string, list *yaml.Node, entry string) string {
	if lines := strings.SplitAfter(text, "\n"); list.Style&yaml.FlowStyle != 0 && list.Line <= len(lines) {
		lines[list.Line-1] = strings.Replace(lines[list.Line-1], "[", "["+entry+",", 1)
		return strings.Join(lines, "")
	}
	line, end := strings.Repeat(" ", list.Column-1)+"- "+entry, "\n"
	if strings.Contains(text, "\r\n") {
		end = "\r\n"
	}
	if text == "" || strings.HasSuffix(text, "\n") {
		return text + line + end
	}
	return text + end + line
}

func (p *patches) remove() ([]string, error) {
	text := p.withoutEntry()
	if text == p.text {
		return nil, nil
	}
	list, err := parseList(text)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s was left as it is; take the skillgate entry out by hand: %w", p.path, err)
	case text == "":
		p.text = ""
		return []string{p.path}, os.Remove(p.path)
	case list.Kind != yaml.SequenceNode:
		text = strings.TrimRight(text, "\r\n") + "\n[]\n" // The host refuses a file without a list.
	}
	return p.write(text)
}

func (p *patches) write(text string) ([]string, error) {
	if err := textfile.Replace(p.path, []byte(p.mark+text), 0o644); err != nil {
		return nil, err
	}
	p.text = text
	return []string{p.path}, nil
}
