package policy

import (
	"encoding/json"
	"fmt"
)

// Alone gives a policy.json with only the rule at a position, as it was written, less some of its keys.
func (p *Policy) Alone(position int, without ...string) []byte {
	rule := &p.Rules[position]
	written := rule.ofPack
	if written == nil {
		value := p.tree.Find(p.Pointer(position)).Clone()
		value.Standardize()
		written = value.Pack()
	}
	var keys map[string]json.RawMessage
	_ = json.Unmarshal(written, &keys) // The rule has been read from this text.
	// It may be a default that depends on a key which is left out.
	keys["follow"], _ = json.Marshal(rule.Follow)
	for _, key := range without {
		delete(keys, key)
	}
	written, _ = json.Marshal(keys)
	return fmt.Appendf(nil, `{"version": %d, "rules": [%s]}`, p.version, written)
}
