package policy

import (
	"strconv"
	"strings"
	"time"

	"github.com/tailscale/hujson"
)

// Policy is a policy.json as Rego sees it: checked, with patterns compiled and lists indexed.
type Policy struct {
	written
	// SHA256 is that of the file.
	SHA256 string `json:"sha256"`
	Index  Index  `json:"index"`
	// Protect has the text of each entry.
	Protect []string `json:"protect,omitempty"`
	// Actions is only there in a policy of the plugin's format and size. ActionCount and Register always have all.
	Actions     []Action  `json:"actions,omitempty"`
	ActionCount int       `json:"actionCount,omitempty"`
	Register    *Register `json:"-"`

	locate func(pointer, message string) Problem
	// firstNewKey is set in a policy of version 1 that has a key of version 2.
	firstNewKey string
	templates   []template
	tree        *hujson.Value
	version     int
	home        string
}

// written is what the file itself may set.
type written struct {
	Mode       string               `json:"mode,omitempty"`
	Locked     bool                 `json:"locked,omitempty"`
	MaxWaiver  *Duration            `json:"maxWaiver,omitempty"`
	Use        textList             `json:"use,omitempty"`
	Skip       textList             `json:"skip,omitempty"`
	Rules      []Rule               `json:"rules,omitempty"`
	Thresholds *Costs               `json:"thresholds,omitempty"`
	Budget     *Costs               `json:"budget,omitempty"`
	TTL        *Duration            `json:"ttl,omitempty"`
	Formats    map[string]FormatRow `json:"formats,omitempty"`
	Help       map[string]HelpRow   `json:"help,omitempty"`
	Artifact   *Artifact            `json:"artifact,omitempty"`
	Agents     *Agents              `json:"agents,omitempty"`
	Answers    *Answers             `json:"answers,omitempty"`
	Router     *Router              `json:"router,omitempty"`
	Ship       *Ship                `json:"ship,omitempty"`

	Checks  map[string]Requirement `json:"checks,omitempty"`
	Changes map[string]TurnChange  `json:"changes,omitempty"`
}

// Index finds the entries that an event can touch, so that a long policy costs no more than a short one.
type Index struct {
	RuleIndex
	// Protect matches any protect string.
	Protect string `json:"protect,omitempty"`
	// ProtectWords has a part of each protect string, which shows in a call whatever its quotes and slashes are.
	ProtectWords []string `json:"protectWords,omitempty"`
	// ProtectRuns are the entries with "runs".
	ProtectRuns []Program `json:"protectRuns,omitempty"`
	// Examples are by the text of an entry.
	Examples map[string]Sample `json:"examples,omitempty"`
	// Actions gives the position in Policy.Actions of the one with a command.
	Actions map[string]int `json:"actions,omitempty"`
	// Assertions gives the positions of the actions that cite a command.
	Assertions map[string][]int `json:"assertions,omitempty"`
}

func (p *Policy) normalise(r *reader) {
	p.normaliseRules(r)
	p.normaliseChecks(r)
	p.normaliseChanges(r)
	p.normaliseActions(r)
	p.normaliseArtifact(r)
	p.normaliseAgents(r)
	p.normaliseAnswers(r)
	p.normaliseRouter(r)
}

// Problem makes a Problem about the value at a JSON Pointer, with its line.
func (p *Policy) Problem(pointer, message string) Problem { return p.locate(pointer, message) }

// FormatRow adds a file format to the format gate, adds to a built-in one, or switches that off.
type FormatRow struct {
	Skills   []string `json:"skills,omitempty"`
	Imports  []string `json:"imports,omitempty"`
	Calls    []string `json:"calls,omitempty"`
	Programs []string `json:"programs,omitempty"`
	Enabled  *bool    `json:"enabled,omitempty"`
}

// HelpRow does the same for the help-first gate.
type HelpRow struct {
	Skills   []string `json:"skills,omitempty"`
	Programs []string `json:"programs,omitempty"`
	Enabled  *bool    `json:"enabled,omitempty"`
}

// Duration is written as "10m", or as a number of seconds, and reaches Rego in milliseconds.
type Duration int64

// UnmarshalJSON reads the written form.
func (d *Duration) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		text = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
	}
	parsed, err := time.ParseDuration(text)
	*d = Duration(parsed.Milliseconds())
	return err
}
