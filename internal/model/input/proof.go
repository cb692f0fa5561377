package input

// ProofNeed asks whether a check of a layer's policy has passed, as a rule's `passed` requires it.
type ProofNeed struct {
	Layer string `json:"layer"`
	// Check is a name in the policy's `checks`, or a command that a rule requires.
	Check string `json:"check"`
	// Call is the seq of the call whose content is judged, such as a push. Without it that is the work tree.
	Call int `json:"call,omitempty"`
}

// Proof answers a ProofNeed, in the words of the rules gate.
type Proof struct {
	Passed bool   `json:"passed"`
	Reason string `json:"reason,omitempty"`
	Fix    string `json:"fix,omitempty"`
}
