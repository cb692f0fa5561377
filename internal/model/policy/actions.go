package policy

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// RoleOutput is the one role of a file that has no hash.
const RoleOutput = "output"

// Action is a registered command, with its params filled in.
type Action struct {
	// ID names its step, which several actions may share.
	ID string `json:"id,omitempty"`
	// Key is that of Command.
	Key string `json:"key"`
	// Plain says that it and its policy have the format of the DeepSeek Harness plugin.
	Plain bool `json:"plain,omitempty"`
	// Entry is its position in the file.
	Entry int `json:"-"`

	Command    string      `json:"command"`
	Files      []File      `json:"files"`
	Rulings    []Ruling    `json:"rulings"`
	Assertions []Assertion `json:"assertions"`
	Estimates  Costs       `json:"estimates"`
	Hypothesis looseText   `json:"hypothesis,omitempty"`
	AbortWhen  looseText   `json:"abortWhen,omitempty"`
}

// File is an action's input, script, reference or output. Its provenance is not validated, only warned about.
type File struct {
	Path        string          `json:"path"`
	Role        string          `json:"role"`
	SHA256      looseText       `json:"sha256,omitempty"`
	Version     json.RawMessage `json:"version,omitempty"`
	GeneratedAt json.RawMessage `json:"generatedAt,omitempty"`
	Inputs      json.RawMessage `json:"inputs,omitempty"`
	// From is the id of the step that makes it.
	From string `json:"from,omitempty"`
	// Members is set where Path keeps a placeholder and stands for all of its values. Of is then the action's Key.
	Members []string `json:"-"`
	Of      string   `json:"of,omitempty"`

	position int
}

// Names gives the paths that it stands for.
func (f File) Names() []string {
	if f.Members != nil {
		return f.Members
	}
	return []string{f.Path}
}

// Ruling is a decision of the user's that an action must follow.
type Ruling struct {
	Path     string     `json:"path"`
	SHA256   string     `json:"sha256"`
	Quote    string     `json:"quote"`
	Required []Fragment `json:"required"`
}

// Assertion is a check that must pass before an action.
type Assertion struct {
	Command        string `json:"command"`
	OutputIncludes string `json:"outputIncludes"`
}

// Costs are estimates, thresholds or a budget.
type Costs struct {
	WallSeconds     *float64 `json:"wallSeconds,omitempty"`
	CPUSeconds      *float64 `json:"cpuSeconds,omitempty"`
	OutputBytes     *float64 `json:"outputBytes,omitempty"`
	NetworkRequests *float64 `json:"networkRequests,omitempty"`
}

// looseText is a field that the format does not validate: anything but text counts as absent.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil && strings.TrimSpace(text) != "" {
		*t = looseText(text)
	}
	return nil
}

// Fragment is text that a command must hold.
type Fragment struct {
	Text string `json:"text"`
	// Pattern finds the text, but not as part of a longer word or number.
	Pattern string `json:"pattern"`
}

var (
	startsLikeWord = regexp.MustCompile(`^[\w-]`)
	endsLikeWord   = regexp.MustCompile(`\w$`)
)

// UnmarshalJSON reads the written form, which is the text alone.
func (f *Fragment) UnmarshalJSON(data []byte) error {
	var text string
	err := json.Unmarshal(data, &text)
	*f = newFragment(text)
	return err
}

func newFragment(text string) Fragment {
	pattern := regexp.QuoteMeta(text)
	if startsLikeWord.MatchString(text) {
		pattern = `(?:^|[^\w.-]|(?:^|\D)\.)` + pattern
	}
	if endsLikeWord.MatchString(text) {
		pattern += `(?:$|[^\w.-]|\.(?:$|\D)|-(?:$|\W))`
	}
	return Fragment{text, pattern}
}

// managedSections is what the file says of managed actions.
type managedSections struct {
	Protect []protection    `json:"protect"`
	Actions []writtenAction `json:"actions"`
}

func (p *Policy) normaliseActions(r *reader) {
	const pluginActions = 128
	templates := r.actions.Actions
	isPlain := len(templates) <= pluginActions && !slices.ContainsFunc(templates, func(t writtenAction) bool { return !t.isPlain() })
	all := expandAll(r, templates)
	for _, action := range all {
		action.Plain = isPlain && action.ID == ""
	}
	p.Register = newRegister(r, all)
	p.ActionCount = len(p.Register.All)
	p.normaliseProtect(r.actions.Protect)
	if isPlain {
		p.listActions(all)
	}
}

func expandAll(r *reader, templates []writtenAction) (all []*Action) {
	var actions, parts int
	for i := range templates {
		ownActions, ownParts := templates[i].size()
		actions += ownActions
		parts += ownParts
		if actions > maxActions || parts > maxFiles {
			r.errorf(fmt.Sprintf("/actions/%d", i), "with this entry the policy has more than %d actions, or more than %d files and checks", maxActions, maxFiles)
			return nil
		}
		all = append(all, templates[i].expand(r, i)...)
	}
	return all
}

// listActions serves a layer's own Rego, and the bundles in old ledger rows.
func (p *Policy) listActions(all []*Action) {
	p.Index.Actions, p.Index.Assertions = map[string]int{}, map[string][]int{}
	for i, action := range all {
		p.Actions = append(p.Actions, *action)
		if p.Register.Action(action.Key) != action {
			continue
		}
		p.Index.Actions[action.Command] = i
		for _, assertion := range action.Assertions {
			if citing := p.Index.Assertions[assertion.Command]; !slices.Contains(citing, i) {
				p.Index.Assertions[assertion.Command] = append(citing, i)
			}
		}
	}
}
