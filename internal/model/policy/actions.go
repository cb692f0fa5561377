package policy

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Action is a registered command.
type Action struct {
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
	err := json.Unmarshal(data, &f.Text)
	f.Pattern = regexp.QuoteMeta(f.Text)
	if startsLikeWord.MatchString(f.Text) {
		f.Pattern = `(?:^|[^\w.-]|(?:^|\D)\.)` + f.Pattern
	}
	if endsLikeWord.MatchString(f.Text) {
		f.Pattern += `(?:$|[^\w.-]|\.(?:$|\D)|-(?:$|\W))`
	}
	return err
}

func (p *Policy) normaliseActions(r *reader) {
	quoted := make([]string, len(p.Protect))
	for i, text := range p.Protect {
		quoted[i] = regexp.QuoteMeta(text)
		longest := slices.MaxFunc(strings.Split(text, " "), func(a, b string) int { return len(a) - len(b) })
		p.Index.ProtectWords = append(p.Index.ProtectWords, longest)
	}
	p.Index.Protect = strings.Join(quoted, "|")
	p.Index.Actions, p.Index.Assertions = map[string]int{}, map[string][]int{}
	for i, action := range p.Actions {
		if first, repeated := p.Index.Actions[action.Command]; repeated {
			r.warnf(fmt.Sprintf("/actions/%d", i), "this action is never used: $.actions[%d] has the same command", first)
			continue
		}
		p.Index.Actions[action.Command] = i
		for j, file := range action.Files {
			action.Files[j].SHA256 = looseText(strings.ToLower(string(file.SHA256)))
		}
		for j, ruling := range action.Rulings {
			action.Rulings[j].SHA256 = strings.ToLower(ruling.SHA256)
		}
		for _, assertion := range action.Assertions {
			if citing := p.Index.Assertions[assertion.Command]; !slices.Contains(citing, i) {
				p.Index.Assertions[assertion.Command] = append(citing, i)
			}
		}
	}
}
