package policy

// Artifact is the policy's "artifact" section.
type Artifact struct{}

func (p *Policy) normaliseArtifact(*reader) {}
