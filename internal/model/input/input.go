// Package input defines the document that Rego decides on, and the result that it gives.
package input

import (
	"encoding/json"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// EventControl is the event of a command of the user's, such as `skillgate off`. No host can send it.
const EventControl event.Name = "control"

// Input is everything that a decision depends on, besides the bundle and the layers. The ledger keeps it.
// Prompts, file contents and output are not in it: rules ask for facts about them.
type Input struct {
	Event   event.Name `json:"event"`
	Session string     `json:"session"`
	// Time is in milliseconds since 1970.
	Time int64  `json:"time"`
	Host string `json:"host,omitempty"`
	Cwd  string `json:"cwd"`
	Root string `json:"root"`
	Home string `json:"home,omitempty"`

	Agent   *event.Agent `json:"agent,omitempty"`
	Source  string       `json:"source,omitempty"`
	Loaded  []string     `json:"loaded,omitempty"`
	Control *Control     `json:"control,omitempty"`

	Call   string  `json:"call,omitempty"`
	Tool   *Tool   `json:"tool,omitempty"`
	Result *Result `json:"result,omitempty"`
	// Shell, Reads and Writes describe a tool.before. A result is judged by what was noted in Evidence.Call.
	Shell  *shell.Analysis `json:"shell,omitempty"`
	Reads  []File          `json:"reads,omitempty"`
	Writes []File          `json:"writes,omitempty"`
	// Followed is what the recipes of the line's tasks do. It is only there if some rule looks into them.
	Followed *Followed `json:"followed,omitempty"`
	// Checkouts gives the checkout of Cwd and of each call's folder, where that is not Root; "" outside them all.
	Checkouts map[string]string `json:"checkouts,omitempty"`

	Settings settings.Options `json:"settings"`
	Layers   []Layer          `json:"layers"`
	Evidence Evidence         `json:"evidence"`
	Facts    []Fact           `json:"facts"`
}

// Full is the input as one evaluation sees it. Built-in gates are evaluated once, and the others once for each layer.
type Full struct {
	Input
	// Gates are the gates that this evaluation runs.
	Gates []string `json:"gates"`
	// Policies holds each layer's policy.json, by the layer's name.
	Policies map[string]*policy.Policy `json:"policies"`
	// Layer and Policy are those of the layer being evaluated.
	Layer  *Layer         `json:"layer,omitempty"`
	Policy *policy.Policy `json:"policy,omitempty"`
	// Managed is what the event is to that layer's actions.
	Managed *Managed `json:"managed,omitempty"`
	// Custom is what the layer's own Rego gave.
	Custom *Custom `json:"custom,omitempty"`
	// Asked is set only while the rules gate judges a check for that Rego.
	Asked *ProofNeed `json:"asked,omitempty"`
	// Failure is set only for the failure rules.
	Failure *Failure `json:"failure,omitempty"`
	// LockedLayers is set for the failure rules once those layers have been judged by themselves.
	LockedLayers *LockedLayers `json:"lockedLayers,omitempty"`
}

// Tool is a call without its bulk.
type Tool struct {
	Kind event.Kind `json:"kind"`
	Name string     `json:"name"`
	// Aliases give an MCP tool as mcp__SERVER__TOOL, where Name has another form.
	Aliases []string `json:"aliases,omitempty"`
	// Digest identifies the call's content. For a shell call it is the SHA-256 of name, newline and command.
	Digest     string `json:"digest"`
	Command    string `json:"command,omitempty"`
	Dialect    string `json:"dialect,omitempty"`
	Background bool   `json:"background,omitempty"`
	Partial    bool   `json:"partial,omitempty"`
	Skill      string `json:"skill,omitempty"`
	Type       string `json:"type,omitempty"`
}

// Result is how a call ended, without its output.
type Result struct {
	OK        *bool `json:"ok,omitempty"`
	Truncated bool  `json:"truncated,omitempty"`
	Unseen    bool  `json:"unseen,omitempty"`
	Runs      []Run `json:"runs,omitempty"`
	// Rewritten says that another hook changed the call after the gates saw it. OK is then absent.
	Rewritten bool `json:"rewritten,omitempty"`
}

// Run is an observed run of a check's program.
type Run struct {
	Argv []string `json:"argv"`
	// Cwd has its symbolic links followed.
	Cwd string `json:"cwd"`
	OK  *bool  `json:"ok,omitempty"`
	// Started is in milliseconds since 1970.
	Started int64 `json:"started,omitempty"`
}

// File is an access to a file by a file tool or a shell command.
type File struct {
	shell.File
	// Real is Path with its symbolic links followed.
	Real string `json:"real"`
	// Rel and RealRel are Path and Real relative to their checkouts; absent outside them all.
	Rel     string `json:"rel,omitempty"`
	RealRel string `json:"realRel,omitempty"`
	// Checkout is the one that holds Real.
	Checkout string `json:"checkout,omitempty"`
	Exists   bool   `json:"exists,omitempty"`
	IsDir    bool   `json:"isDir,omitempty"`
}

// The states of a layer.
const (
	LayerOK = "ok"
	// LayerStale is in force in its last good version.
	LayerStale = "stale"
	// LayerInvalid has no good version.
	LayerInvalid = "invalid"
)

// Layer is the state of one policy layer.
type Layer struct {
	Name   string `json:"name"`
	Path   string `json:"path,omitempty"`
	State  string `json:"state"`
	Digest string `json:"digest,omitempty"`
	// Revision is that of the bundle that the layer came from.
	Revision string `json:"revision,omitempty"`
	Error    string `json:"error,omitempty"`
	// Locked says that the layer asks for a lock, and is in a place that may.
	Locked bool `json:"locked,omitempty"`
}

// Locked gives the names of the layers that are.
func Locked(layers []Layer) (names []string) {
	for _, layer := range layers {
		if layer.Locked {
			names = append(names, layer.Name)
		}
	}
	return names
}

// Control is a command of the user's that changes what the gates do.
type Control struct {
	// Action is "off", "on", "waive" or "charge".
	Action string `json:"action"`
	// Session says that a switch is for the event's session alone.
	Session bool   `json:"session,omitempty"`
	Rule    string `json:"rule,omitempty"`
	// Owners are the layers that have Rule; "" stands for the built-in gates.
	Owners []string `json:"owners,omitempty"`
	// Until is in milliseconds since 1970.
	Until  int64  `json:"until,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Seconds is what a job that the session started has taken beyond its estimate in the budget of Layer.
	Layer   string  `json:"layer,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
}

// Failure is why no ordinary decision could be made.
type Failure struct {
	Rule  string `json:"rule"`
	Cause string `json:"cause"`
	// TooLarge says that an invalid event is past the size limit, and so was not read.
	TooLarge bool `json:"tooLarge,omitempty"`
}

// LockedLayers is what the locked layers say of an event on which the engine as a whole has failed.
type LockedLayers struct {
	Findings []event.Finding `json:"findings"`
	// WithoutEvidence says that the store could not be used.
	WithoutEvidence bool `json:"withoutEvidence,omitempty"`
}

// Fact answers one need. Exactly one of Value, Missing and Error is set.
type Fact struct {
	Need    json.RawMessage `json:"need"`
	Value   json.RawMessage `json:"value,omitempty"`
	Missing bool            `json:"missing,omitempty"`
	Error   string          `json:"error,omitempty"`
	// Cure comes with the Error of a fact that takes too long. It is a step, without a full stop, after which the fact can be known.
	Cure string `json:"cure,omitempty"`
}
