package policy

import "encoding/json"

// Examples are calls to which a rule must, and must not, apply.
type Examples struct {
	Match   []Example `json:"match,omitempty"`
	NoMatch []Example `json:"noMatch,omitempty"`
}

// Example is a call and the state in which it is made. One that has only a command is written as that text.
type Example struct {
	Command string `json:"command,omitempty"`
	Dialect string `json:"dialect,omitempty"`
	// Message is given to the command with -m. Alone, it is that of a `git commit`.
	Message string `json:"message,omitempty"`
	Read    string `json:"read,omitempty"`
	Write   string `json:"write,omitempty"`
	// Content, or else Old and New, are what Write does.
	Content *string         `json:"content,omitempty"`
	Old     *string         `json:"old,omitempty"`
	New     *string         `json:"new,omitempty"`
	Tool    string          `json:"tool,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
	// Start is the type of a sub-agent that is started, and Agent that of the one which makes the call.
	Start  string `json:"start,omitempty"`
	Agent  string `json:"agent,omitempty"`
	Finish bool   `json:"finish,omitempty"`

	// Files are committed. Changes come on top of them, where null deletes one.
	Files   map[string]string  `json:"files,omitempty"`
	Changes map[string]*string `json:"changes,omitempty"`
	Branch  string             `json:"branch,omitempty"`

	isText bool
}

// plainExample has none of Example's methods.
type plainExample Example

// UnmarshalJSON reads either form.
func (e *Example) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		e.isText = true
		return json.Unmarshal(data, &e.Command)
	}
	return json.Unmarshal(data, (*plainExample)(e))
}

// MarshalJSON writes the form that was read.
func (e Example) MarshalJSON() ([]byte, error) {
	if e.isText {
		return json.Marshal(e.Command)
	}
	return json.Marshal(plainExample(e))
}
