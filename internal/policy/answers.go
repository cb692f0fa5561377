package policy

// Answers is the policy's "answers" section.
type Answers struct{}

func (p *Policy) normaliseAnswers(*reader) {}
