package policy

import (
	"maps"
	"slices"
)

// normaliseChecks indexes the checks that only the layer's Rego asks about, so that their runs are recorded as a rule's are.
func (p *Policy) normaliseChecks(r *reader) {
	for _, name := range slices.Sorted(maps.Keys(p.Checks)) {
		check, at := p.Checks[name], place{r, "/checks/" + name}
		if len(check.Passed) == 0 || len(check.kinds()) > 1 {
			r.errorf(at.pointer, `a check has a "passed", and only the keys that belong beside that`)
			continue
		}
		p.Index.require(at, &check)
		p.Checks[name] = check
	}
}
