package settings

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Lookup finds a variable by its SKILLGATE name or else by the plugin's name for it, and gives the name that was set.
func (v Variables) Lookup(name string) (found, value string) {
	if value, set := v[name]; set {
		return name, value
	}
	suffix := strings.TrimPrefix(name, "SKILLGATE")
	pluginName := "DSH_SKILL_GATE" + suffix
	if strings.HasPrefix(suffix, "_ANSWER_GATE") {
		pluginName = "DSH" + suffix
	}
	if value, set := v[pluginName]; set {
		return pluginName, value
	}
	return "", ""
}

// Get is the value that Lookup finds.
func (v Variables) Get(name string) string {
	_, value := v.Lookup(name)
	return value
}

// Bool is nil when the variable is unset or empty. As in the plugin, only "1" and "true" are true.
func (v Variables) Bool(name string) *bool {
	value := v.Get(name)
	if value == "" {
		return nil
	}
	return new(isTrue(value))
}

func isTrue(value string) bool { return value == "1" || value == "true" }

// Number is nil when the variable is unset or no finite number.
func (v Variables) Number(name string) *float64 {
	number, err := strconv.ParseFloat(strings.TrimSpace(v.Get(name)), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return nil
	}
	return &number
}

// Count is a Number rounded down, and nil below least.
func (v Variables) Count(name string, least int) *int {
	number := v.Number(name)
	if number == nil || *number < float64(least) {
		return nil
	}
	return new(int(min(*number, math.MaxInt32)))
}

// DefaultDeadline is how long a decision may take. Hosts are told to wait longer than this.
const DefaultDeadline = 15 * time.Second

// Deadline is how long a decision may take before it becomes a failure.
func (v Variables) Deadline() time.Duration {
	if ms := v.Count("SKILLGATE_DEADLINE_MS", 1); ms != nil {
		return time.Duration(*ms) * time.Millisecond
	}
	return DefaultDeadline
}

// Options are the variables that Rego sees. A field is absent unless the user set it: the defaults are in Rego.
type Options struct {
	// Off names the file or variable that switches all gates off.
	Off             string   `json:"off,omitempty"`
	FormatGate      *bool    `json:"formatGate,omitempty"`
	MaxDeny         *int     `json:"maxDeny,omitempty"`
	TopK            *int     `json:"topK,omitempty"`
	MinScore        *float64 `json:"minScore,omitempty"`
	IncludeLoaded   *bool    `json:"includeLoaded,omitempty"`
	SuppressAfter   *int     `json:"suppressAfter,omitempty"`
	CatalogFallback *bool    `json:"catalogFallback,omitempty"`
	CatalogDescMax  *int     `json:"catalogDescMax,omitempty"`
	AnswerGate      string   `json:"answerGate,omitempty"`
	// Witness says that the host's shell reports the runs of checks.
	Witness bool `json:"witness,omitempty"`
}

// Options reads the variables that Rego sees, and the off switches.
func (v Variables) Options() Options {
	return Options{
		Off:             v.OffSwitch(),
		FormatGate:      v.Bool("SKILLGATE_SKILL_GATE"),
		MaxDeny:         v.Count("SKILLGATE_SKILL_GATE_MAX_DENY", 0),
		TopK:            v.Count("SKILLGATE_TOPK", 0),
		MinScore:        v.Number("SKILLGATE_MIN_SCORE"),
		IncludeLoaded:   v.Bool("SKILLGATE_INCLUDE_LOADED"),
		SuppressAfter:   v.Count("SKILLGATE_SUPPRESS_AFTER", 1),
		CatalogFallback: v.Bool("SKILLGATE_CATALOG_FALLBACK"),
		CatalogDescMax:  v.Count("SKILLGATE_CATALOG_DESC_MAX", 40),
		AnswerGate:      strings.ToLower(strings.TrimSpace(v.Get("SKILLGATE_ANSWER_GATE"))),
	}
}
