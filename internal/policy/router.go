package policy

// Router is the policy's "router" section.
type Router struct{}

func (p *Policy) normaliseRouter(*reader) {}
