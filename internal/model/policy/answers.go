package policy

// Answers is the policy's "answers" section.
type Answers struct {
	// Mode is "off", "warn" or "block". The strictest of all layers and the user's variable holds.
	Mode string `json:"mode,omitempty"`
	// Checks are those that Mode is for. Without any, all run, and "claim" only warns.
	Checks []string `json:"checks,omitempty"`
}

// The schema checks all that the section has.
func (p *Policy) normaliseAnswers(*reader) {}
