package engine

import "github.com/skillgate-dev/skillgate/internal/model/event"

// What a host tells the engine. The fields are those of the event's JSON form.
type (
	// Event is one moment of an agent's session.
	Event = event.Event
	// EventName says which moment.
	EventName = event.Name
	// Agent identifies a sub-agent.
	Agent = event.Agent
	// Skill is one entry of a host's catalog.
	Skill = event.Skill
	// JudgeReply is what a host's own model answered to the router.
	JudgeReply = event.JudgeReply
	// Tool is one call.
	Tool = event.Tool
	// Kind says what a tool does, whatever its host calls it.
	Kind = event.Kind
	// Change is one file's part in a write.
	Change = event.Change
	// Result is how a call ended.
	Result = event.Result
	// Run is an observed run of a check inside a shell call.
	Run = event.Run
)

// What the engine answers.
type (
	// Decision is the answer to one Event.
	Decision = event.Decision
	// Effect is what a finding or a decision asks of the host.
	Effect = event.Effect
	// Finding is one rule's objection.
	Finding = event.Finding
	// Suggestion is a skill that fits the user's prompt.
	Suggestion = event.Suggestion
)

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
