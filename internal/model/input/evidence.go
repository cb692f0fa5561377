package input

import "encoding/json"

// Document is evidence: values by section and key. Only Rego knows what they mean.
type Document map[string]map[string]json.RawMessage

// Evidence holds the documents that every decision sees. Others are fetched by a need.
type Evidence struct {
	Session Document `json:"session"`
	// Agent is the document of the agent that the event is from.
	Agent Document `json:"agent"`
	// Call is, on tool.after, what was noted at the paired tool.before. It is empty for a repeated or unpaired result.
	Call Document `json:"call"`
}

// EvidenceKind is the kind of need that fetches a document. The need is a Place.
const EvidenceKind = "evidence"

// Scope says whom a document belongs to.
type Scope string

// The owners of documents.
const (
	ScopeSession Scope = "session"
	ScopeAgent   Scope = "agent"
	// ScopeCall lasts from a tool.before that is not denied to its result.
	ScopeCall Scope = "call"
	// ScopeShared outlives sessions. Two sessions do not lock each other out, so give each value its own document.
	ScopeShared Scope = "shared"
)

// Place names a document. Without Doc it is the scope's document in Evidence.
type Place struct {
	Scope Scope  `json:"scope"`
	Doc   string `json:"doc,omitempty"`
}

// Op is what an Update does.
type Op string

// The kinds of update, in the order in which they are applied.
const (
	// OpClear removes the scope's documents whose names start with Doc.
	OpClear Op = "clear"
	// OpDelete removes a key; without Key the section, and without Section the document.
	OpDelete Op = "delete"
	OpSet    Op = "set"
	// OpAdd adds Value to a number.
	OpAdd Op = "add"
	// OpRecord puts Value into the decision's ledger row.
	OpRecord Op = "record"
)

// Condition ties an Update to the effect of the whole decision. The empty one always holds.
type Condition string

// The conditions.
const (
	// OnPass holds when the call is let through. After an ask, the update waits for the call's result.
	OnPass Condition = "pass"
	OnDeny Condition = "deny"
)

// Update is evidence to record, or to drop.
type Update struct {
	Op Op `json:"op"`
	Place
	Section string          `json:"section,omitempty"`
	Key     string          `json:"key,omitempty"`
	Value   json.RawMessage `json:"value,omitempty"`
	On      Condition       `json:"on,omitempty"`
	// Durable makes the reply wait until the row is on disk.
	Durable bool `json:"durable,omitempty"`
}

// Origin says how to find the decisions that recorded a document's values.
type Origin struct {
	// Times gives, by section and key, when a value was recorded.
	Times map[string]map[string]int64 `json:"times"`
	// Record gives fields of a record that the decision has in its row.
	Record map[string]string `json:"record"`
}
