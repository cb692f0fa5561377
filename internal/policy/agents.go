package policy

// Agents is the policy's "agents" section.
type Agents struct{}

func (p *Policy) normaliseAgents(*reader) {}
