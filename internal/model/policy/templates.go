package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The limits of a policy's actions, once their params are filled in.
const (
	maxActions = 10_000
	maxFiles   = 1_000_000
)

// writtenAction is an entry of "actions" as it is written.
type writtenAction struct {
	Action
	Params Params        `json:"params"`
	Files  []writtenFile `json:"files"`
}

type writtenFile struct {
	File
	// SHA256 is a hash, or an object of hashes by path.
	SHA256 json.RawMessage `json:"sha256"`
}

// Params gives the values of each placeholder.
type Params map[string][]paramValue

// paramValue is text, or a number as it is written.
type paramValue string

func (v *paramValue) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		*v = paramValue(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(v))
}

// placeholder also matches the shell's ${name}, so that it can be left alone.
var placeholder = regexp.MustCompile(`\$?\{[A-Za-z_]\w*\}`)

// binding gives some placeholders, with their braces, one value each.
type binding map[string]string

func (b binding) fill(text string) string {
	if len(b) == 0 || !strings.Contains(text, "{") {
		return text
	}
	return placeholder.ReplaceAllStringFunc(text, func(mark string) string { return cmp.Or(b[mark], mark) })
}

// in lists the placeholders of a text that have values, each once.
func (p Params) in(text string) (marks []string) {
	if len(p) == 0 || !strings.Contains(text, "{") {
		return nil
	}
	for _, mark := range placeholder.FindAllString(text, -1) {
		if len(p.of(mark)) > 0 && !slices.Contains(marks, mark) {
			marks = append(marks, mark)
		}
	}
	return marks
}

func (p Params) of(mark string) []paramValue { return p[mark[1:len(mark)-1]] }

// Count says how many texts Expand would give, up to just past the limit of files.
func (p Params) Count(text string) int {
	count := 1
	for _, mark := range p.in(text) {
		count = int(min(int64(count)*int64(len(p.of(mark))), maxFiles+1))
	}
	return count
}

// bindings gives every combination of the values that a text uses.
func (p Params) bindings(text string) []binding {
	all := []binding{{}}
	for _, mark := range p.in(text) {
		var longer []binding
		for _, start := range all {
			for _, value := range p.of(mark) {
				next := maps.Clone(start)
				next[mark] = string(value)
				longer = append(longer, next)
			}
		}
		all = longer
	}
	return all
}

// Expand fills in a text with every combination of values; nil if these are past the limit.
func (p Params) Expand(text string) (texts []string) {
	if len(p.in(text)) == 0 {
		return []string{text}
	}
	if p.Count(text) > maxFiles {
		return nil
	}
	for _, values := range p.bindings(text) {
		texts = append(texts, values.fill(text))
	}
	return texts
}

// size counts the actions that the entry stands for, and their files and checks.
func (t *writtenAction) size() (actions, parts int) {
	for _, file := range t.Files {
		parts += t.Params.Count(t.Command + " " + file.Path)
	}
	for _, assertion := range t.Assertions {
		parts += t.Params.Count(t.Command + " " + assertion.Command)
	}
	return t.Params.Count(t.Command), parts
}

// isPlain says that the entry has only what the DeepSeek Harness plugin knew.
func (t *writtenAction) isPlain() bool {
	const pluginFiles = 64
	return len(t.Params) == 0 && len(t.Files) <= pluginFiles && !slices.ContainsFunc(t.Files, func(file writtenFile) bool { return file.From != "" })
}

// expand gives one action for each combination of the values that the command uses.
// A placeholder that only files or checks have stands for all of its values in that one action.
func (t *writtenAction) expand(r *reader, entry int) (actions []*Action) {
	pointer := fmt.Sprintf("/actions/%d", entry)
	t.checkParams(r, pointer)
	pins := make([]map[string]looseText, len(t.Files))
	for i := range t.Files {
		pins[i] = t.pins(r, fmt.Sprintf("%s/files/%d", pointer, i), &t.Files[i])
	}
	for _, values := range t.Params.bindings(t.Command) {
		action := &Action{
			ID: t.ID, Command: values.fill(t.Command), Entry: entry, Estimates: t.Estimates,
			Files: []File{}, Rulings: t.rulings(values), Assertions: t.assertions(values),
			Hypothesis: looseText(values.fill(string(t.Hypothesis))), AbortWhen: looseText(values.fill(string(t.AbortWhen))),
		}
		action.Key = KeyOf(action.Command)
		for i, written := range t.Files {
			file := written.File
			file.Path, file.position = values.fill(file.Path), i
			action.Files = append(action.Files, t.files(file, pins[i], action.Key)...)
		}
		actions = append(actions, action)
	}
	return actions
}

// files keeps together what another step makes, so that a step which gathers all samples is no larger than one that takes one.
func (t *writtenAction) files(file File, pins map[string]looseText, action string) (files []File) {
	names := t.Params.Expand(file.Path)
	if file.From != "" && len(names) > 1 {
		file.Members, file.Of = names, action
		return []File{file}
	}
	for _, name := range names {
		file.Path, file.SHA256 = name, pins[name]
		files = append(files, file)
	}
	return files
}

func (t *writtenAction) rulings(values binding) []Ruling {
	rulings := slices.Clone(t.Rulings)
	for i, ruling := range rulings {
		rulings[i].SHA256, rulings[i].Quote = strings.ToLower(ruling.SHA256), values.fill(ruling.Quote)
		rulings[i].Required = slices.Clone(ruling.Required)
		for j, fragment := range ruling.Required {
			if text := values.fill(fragment.Text); text != fragment.Text {
				rulings[i].Required[j] = newFragment(text)
			}
		}
	}
	return rulings
}

func (t *writtenAction) assertions(values binding) []Assertion {
	assertions := []Assertion{}
	for _, written := range t.Assertions {
		command, expected := values.fill(written.Command), values.fill(written.OutputIncludes)
		for _, rest := range t.Params.bindings(command) {
			assertions = append(assertions, Assertion{rest.fill(command), rest.fill(expected)})
		}
	}
	return assertions
}

// pins gives a file's hashes by path, and reports the first that it lacks.
func (t *writtenAction) pins(r *reader, pointer string, file *writtenFile) (pins map[string]looseText) {
	// The schema has seen to it that a file which needs a hash has one of the two forms.
	var byPath map[string]string
	var single string
	if json.Unmarshal(file.SHA256, &byPath) != nil && json.Unmarshal(file.SHA256, &single) == nil {
		byPath = map[string]string{file.Path: single}
	}
	pins = make(map[string]looseText, len(byPath))
	for name, pin := range byPath {
		pins[name] = looseText(strings.ToLower(pin))
	}
	switch {
	case file.From != "" && file.Role == RoleOutput:
		r.errorf(pointer+"/from", "an output is made by its own action, and has no from")
	case file.From != "" && file.SHA256 != nil:
		r.errorf(pointer+"/from", "a file has either from or sha256; remove one of them")
	case file.From == "" && file.Role != RoleOutput:
		names := t.Params.Expand(file.Path)
		if i := slices.IndexFunc(names, func(name string) bool { return pins[name] == "" }); i >= 0 {
			r.errorf(pointer, "sha256 must be an object by path with a hash for %s; `skillgate pin --all` writes it", names[i])
		}
	}
	return pins
}

func (t *writtenAction) checkParams(r *reader, pointer string) {
	if len(t.Params) == 0 {
		return
	}
	names := slices.Sorted(maps.Keys(t.Params))
	texts := []string{t.Command}
	for i, file := range t.Files {
		texts = append(texts, file.Path)
		for _, mark := range placeholder.FindAllString(file.Path, -1) {
			if t.Params.of(mark) == nil {
				r.warnf(fmt.Sprintf("%s/files/%d/path", pointer, i), "%s is not filled in: the params are %s", mark, strings.Join(names, ", "))
			}
		}
	}
	for _, assertion := range t.Assertions {
		texts = append(texts, assertion.Command)
	}
	used := t.Params.in(strings.Join(texts, " "))
	for _, name := range names {
		if !slices.Contains(used, "{"+name+"}") {
			r.warnf(pointer+"/params", "no command or path of this action contains {%s}", name)
		}
	}
}
