package engine

import "github.com/skillgate-dev/skillgate/internal/model/event"

// The comments of these aliases are made from their definitions: go test ./engine -run Alias -update

// Event is one moment of an agent's session.
//
//	type Event struct {
//		// Event, Session and Cwd are required. Cwd is the agent's folder, as an absolute path.
//		Event   EventName `json:"event"`
//		Session string    `json:"session"`
//		Cwd     string    `json:"cwd"`
//		// Agent is nil for the main agent.
//		Agent *Agent `json:"agent,omitempty"`
//		// Time defaults to the engine's clock.
//		Time time.Time `json:"time,omitzero"`
//		// Skills is the host's catalog, on session.start. When nil, the hosts' skill folders are scanned.
//		Skills []Skill `json:"skills,omitzero"`
//		// Text is the prompt or the answer.
//		Text string `json:"text,omitempty"`
//		// Source is who wrote a prompt: "user" (the default) or "host".
//		Source string `json:"source,omitempty"`
//		// Loaded names the skills that a prompt loaded, as a slash command does.
//		Loaded []string `json:"loaded,omitempty"`
//		// Judge is what the host's own model answered to the router's request about a prompt.
//		Judge *JudgeReply `json:"judge,omitempty"`
//		// Unlisted says, on a prompt, that the host has not shown the model its skills.
//		Unlisted bool `json:"unlisted,omitempty"`
//		// Call pairs a tool.before with its tool.after. When empty, equal tools pair.
//		Call string `json:"call,omitempty"`
//		// Tool is required on tool.before and tool.after, and Result goes with tool.after.
//		Tool   *Tool   `json:"tool,omitempty"`
//		Result *Result `json:"result,omitempty"`
//	}
type Event = event.Event

// EventName says which moment of a session an Event reports.
//
//	type EventName string
//
//	// The moments of a session.
//	const (
//		SessionStart   EventName = "session.start"
//		Prompt         EventName = "prompt"
//		ToolBefore     EventName = "tool.before"
//		ToolAfter      EventName = "tool.after"
//		Answer         EventName = "answer"
//		SessionCompact EventName = "session.compact"
//		SessionEnd     EventName = "session.end"
//		// AgentStart reports that a sub-agent begins. Hosts need not send it.
//		AgentStart EventName = "agent.start"
//		// Step reports that the calls of one model response are over and their results go to the model.
//		Step EventName = "step"
//	)
type EventName = event.Name

// Agent identifies a sub-agent.
//
//	type Agent struct {
//		// ID tells apart the sub-agents of a session.
//		ID string `json:"id"`
//		// Type is the name of its profile.
//		Type string `json:"type,omitempty"`
//	}
type Agent = event.Agent

// Skill is one entry of a host's catalog.
//
//	type Skill struct {
//		Name        string `json:"name"`
//		Description string `json:"description,omitempty"`
//		// Dir is the folder that holds the skill's SKILL.md, when the host knows it.
//		Dir string `json:"dir,omitempty"`
//	}
type Skill = event.Skill

// JudgeReply is the outcome of one model call. One of Text, Error and TimedOut is set.
//
//	type JudgeReply struct {
//		Text     string `json:"text,omitempty"`
//		Error    string `json:"error,omitempty"`
//		TimedOut bool   `json:"timedOut,omitempty"`
//		Model    string `json:"model,omitempty"`
//		// Finish is the API's reason for stopping.
//		Finish string `json:"finish,omitempty"`
//		Millis int64  `json:"ms,omitempty"`
//		Tokens int    `json:"tokens,omitempty"`
//	}
type JudgeReply = event.JudgeReply

// Tool is one call. Kind decides which of the other fields apply.
//
//	type Tool struct {
//		Kind Kind `json:"kind"`
//		// Name is the host's name for the tool.
//		Name string `json:"name,omitempty"`
//
//		// Command is the whole line of a shell tool.
//		Command string `json:"command,omitempty"`
//		// Dialect is "bash" (the default), "powershell", or the language of a run-code tool.
//		Dialect string `json:"dialect,omitempty"`
//		// Background says that the call, or on tool.after the job that it started, goes on.
//		Background bool `json:"background,omitempty"`
//
//		// Path is the file of a read tool, and Partial says that only a part of it is shown.
//		Path    string `json:"path,omitempty"`
//		Partial bool   `json:"partial,omitempty"`
//
//		// Changes are those of a write tool.
//		Changes []Change `json:"changes,omitempty"`
//		// Skill is the one that a skill tool loads.
//		Skill string `json:"skill,omitempty"`
//		// Type is the kind of sub-agent that an agent tool starts.
//		Type string `json:"type,omitempty"`
//		// Input is the arguments of the call, as a JSON object.
//		Input json.RawMessage `json:"input,omitempty"`
//	}
type Tool = event.Tool

// Kind says what a tool does, whatever its host calls it.
//
//	type Kind string
//
//	// The kinds of tool.
//	const (
//		KindShell Kind = "shell"
//		KindRead  Kind = "read"
//		KindWrite Kind = "write"
//		KindSkill Kind = "skill"
//		KindAgent Kind = "agent"
//		KindOther Kind = "other"
//	)
type Kind = event.Kind

// Change is one file's part in a write: new content, a replacement, or a deletion.
//
//	type Change struct {
//		Path    string  `json:"path"`
//		Content *string `json:"content,omitempty"`
//		Old     *string `json:"old,omitempty"`
//		New     *string `json:"new,omitempty"`
//		// All replaces every occurrence of Old instead of the first.
//		All    bool `json:"all,omitempty"`
//		Delete bool `json:"delete,omitempty"`
//	}
type Change = event.Change

// Result is how a call ended.
//
//	type Result struct {
//		// OK is nil when the host does not know.
//		OK        *bool  `json:"ok,omitempty"`
//		Output    string `json:"output,omitempty"`
//		Truncated bool   `json:"truncated,omitempty"`
//		// Unseen says that the model gets this result only at the next step event.
//		Unseen bool `json:"unseen,omitempty"`
//		// Runs are the runs of checks that were observed inside a shell call, each with its own status.
//		// It is a pointer so that results can be compared with ==.
//		Runs *[]Run `json:"runs,omitempty"`
//	}
type Result = event.Result

// Run is one run of a check's program, as the witness or an embedder saw it.
//
//	type Run struct {
//		Argv []string `json:"argv"`
//		Cwd  string   `json:"cwd"`
//		// OK is nil when the status says nothing, as after a death by SIGPIPE.
//		OK *bool `json:"ok,omitempty"`
//		// Started lets a run count although an earlier part of its line changed bound files.
//		Started time.Time `json:"started,omitzero"`
//	}
type Run = event.Run

// Decision is the engine's answer to one Event.
//
//	type Decision struct {
//		// ID names the decision's ledger row.
//		ID string `json:"id"`
//		// Effect is that of the strictest finding.
//		Effect   Effect    `json:"effect"`
//		Findings []Finding `json:"findings"`
//		// Context is text for the model.
//		Context string `json:"context,omitempty"`
//		// Skills is the router's shortlist.
//		Skills []Suggestion `json:"skills,omitempty"`
//	}
type Decision = event.Decision

// Effect is what a finding or a decision asks of the host.
//
//	type Effect string
//
//	// The effects, mildest first. Allow means no objection; it never approves past a host's own prompt.
//	const (
//		Allow Effect = "allow"
//		Warn  Effect = "warn"
//		Ask   Effect = "ask"
//		Deny  Effect = "deny"
//	)
//
//	// Stops reports whether the call may not go ahead as it is.
//	func (e Effect) Stops() bool
type Effect = event.Effect

// Finding is one rule's objection.
//
//	type Finding struct {
//		Rule   string `json:"rule"`
//		Effect Effect `json:"effect"`
//		Reason string `json:"reason"`
//		// Fix is what the agent can do about it.
//		Fix string `json:"fix,omitempty"`
//		// Layer is the policy layer that the rule belongs to; empty for a built-in gate.
//		Layer string `json:"layer,omitempty"`
//		// Muted says why a finding only allows: "observe" or "waived". Would is then its own effect.
//		Muted string `json:"muted,omitempty"`
//		Would Effect `json:"would,omitempty"`
//	}
type Finding = event.Finding

// Suggestion is a skill that fits the user's prompt.
//
//	type Suggestion struct {
//		Name   string `json:"name"`
//		Reason string `json:"reason"`
//	}
type Suggestion = event.Suggestion

// The moments of a session.
const (
	SessionStart   = event.SessionStart
	Prompt         = event.Prompt
	ToolBefore     = event.ToolBefore
	ToolAfter      = event.ToolAfter
	Step           = event.Step
	AgentStart     = event.AgentStart
	Answer         = event.Answer
	SessionCompact = event.SessionCompact
	SessionEnd     = event.SessionEnd
)

// The kinds of tool.
const (
	KindShell = event.KindShell
	KindRead  = event.KindRead
	KindWrite = event.KindWrite
	KindSkill = event.KindSkill
	KindAgent = event.KindAgent
	KindOther = event.KindOther
)

// The effects, mildest first. Allow means no objection.
const (
	Allow = event.Allow
	Warn  = event.Warn
	Ask   = event.Ask
	Deny  = event.Deny
)
