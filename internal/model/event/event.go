// Package event defines what a host tells the engine and what the engine answers.
package event

import (
	"encoding/json"
	"time"
)

// Name says which moment of a session an Event reports.
type Name string

// The moments of a session.
const (
	SessionStart   Name = "session.start"
	Prompt         Name = "prompt"
	ToolBefore     Name = "tool.before"
	ToolAfter      Name = "tool.after"
	Answer         Name = "answer"
	SessionCompact Name = "session.compact"
	SessionEnd     Name = "session.end"
	// AgentStart reports that a sub-agent begins. Hosts need not send it.
	AgentStart Name = "agent.start"
	// Step reports that the calls of one model response are over and their results go to the model.
	Step Name = "step"
)

// Event is one moment of an agent's session.
type Event struct {
	// Event, Session and Cwd are required. Cwd is the agent's folder, as an absolute path.
	Event   Name   `json:"event"`
	Session string `json:"session"`
	Cwd     string `json:"cwd"`
	// Agent is nil for the main agent.
	Agent *Agent `json:"agent,omitempty"`
	// Time defaults to the engine's clock.
	Time time.Time `json:"time,omitzero"`
	// Skills is the host's catalog, on session.start. When nil, the hosts' skill folders are scanned.
	Skills []Skill `json:"skills,omitzero"`
	// Text is the prompt or the answer.
	Text string `json:"text,omitempty"`
	// Source is who wrote a prompt: "user" (the default) or "host".
	Source string `json:"source,omitempty"`
	// Loaded names the skills that a prompt loaded, as a slash command does.
	Loaded []string `json:"loaded,omitempty"`
	// Judge is what the host's own model answered to the router's request about a prompt.
	Judge *JudgeReply `json:"judge,omitempty"`
	// Unlisted says, on a prompt, that the host has not shown the model its skills.
	Unlisted bool `json:"unlisted,omitempty"`
	// Call pairs a tool.before with its tool.after. When empty, equal tools pair.
	Call string `json:"call,omitempty"`
	// Tool is required on tool.before and tool.after, and Result goes with tool.after.
	Tool   *Tool   `json:"tool,omitempty"`
	Result *Result `json:"result,omitempty"`
}

// The writers of a prompt.
const (
	SourceUser = "user"
	SourceHost = "host"
)

// Agent identifies a sub-agent.
type Agent struct {
	// ID tells apart the sub-agents of a session.
	ID string `json:"id"`
	// Type is the name of its profile.
	Type string `json:"type,omitempty"`
}

// Skill is one entry of a host's catalog.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Dir is the folder that holds the skill's SKILL.md, when the host knows it.
	Dir string `json:"dir,omitempty"`
}

// JudgeReply is the outcome of one model call. One of Text, Error and TimedOut is set.
type JudgeReply struct {
	Text     string `json:"text,omitempty"`
	Error    string `json:"error,omitempty"`
	TimedOut bool   `json:"timedOut,omitempty"`
	Model    string `json:"model,omitempty"`
	// Finish is the API's reason for stopping.
	Finish string `json:"finish,omitempty"`
	Millis int64  `json:"ms,omitempty"`
	Tokens int    `json:"tokens,omitempty"`
}

// Kind says what a tool does, whatever its host calls it.
type Kind string

// The kinds of tool.
const (
	KindShell Kind = "shell"
	KindRead  Kind = "read"
	KindWrite Kind = "write"
	KindSkill Kind = "skill"
	KindAgent Kind = "agent"
	KindOther Kind = "other"
)

// Tool is one call. Kind decides which of the other fields apply.
type Tool struct {
	Kind Kind `json:"kind"`
	// Name is the host's name for the tool.
	Name string `json:"name,omitempty"`

	// Command is the whole line of a shell tool.
	Command string `json:"command,omitempty"`
	// Dialect is "bash" (the default), "powershell", or the language of a run-code tool.
	Dialect string `json:"dialect,omitempty"`
	// Background says that the call, or on tool.after the job that it started, goes on.
	Background bool `json:"background,omitempty"`

	// Path is the file of a read tool, and Partial says that only a part of it is shown.
	Path    string `json:"path,omitempty"`
	Partial bool   `json:"partial,omitempty"`

	// Changes are those of a write tool.
	Changes []Change `json:"changes,omitempty"`
	// Skill is the one that a skill tool loads.
	Skill string `json:"skill,omitempty"`
	// Type is the kind of sub-agent that an agent tool starts.
	Type string `json:"type,omitempty"`
	// Input is the arguments of the call, as a JSON object.
	Input json.RawMessage `json:"input,omitempty"`
}

// Change is one file's part in a write: new content, a replacement, or a deletion.
type Change struct {
	Path    string  `json:"path"`
	Content *string `json:"content,omitempty"`
	Old     *string `json:"old,omitempty"`
	New     *string `json:"new,omitempty"`
	// All replaces every occurrence of Old instead of the first.
	All    bool `json:"all,omitempty"`
	Delete bool `json:"delete,omitempty"`
}

// Result is how a call ended.
type Result struct {
	// OK is nil when the host does not know.
	OK        *bool  `json:"ok,omitempty"`
	Output    string `json:"output,omitempty"`
	Truncated bool   `json:"truncated,omitempty"`
	// Unseen says that the model gets this result only at the next step event.
	Unseen bool `json:"unseen,omitempty"`
	// Runs are the runs of checks that were observed inside a shell call, each with its own status.
	// It is a pointer so that results can be compared with ==.
	Runs *[]Run `json:"runs,omitempty"`
}

// Run is one run of a check's program, as the witness or an embedder saw it.
type Run struct {
	Argv []string `json:"argv"`
	Cwd  string   `json:"cwd"`
	// OK is nil when the status says nothing, as after a death by SIGPIPE.
	OK *bool `json:"ok,omitempty"`
	// Started lets a run count although an earlier part of its line changed bound files.
	Started time.Time `json:"started,omitzero"`
}
