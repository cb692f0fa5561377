package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skillgate-dev/skillgate/internal/base/validation"
)

// The keys that came with version 2 also work under version 1, where the first release took them for unknown.
// A release that only knows version 1 refuses a policy of version 2, instead of misreading it.
const (
	firstVersion  = 1
	latestVersion = 2
)

func (r *reader) readVersion() {
	r.version = firstVersion
	if value := r.tree.Find("/version"); value != nil {
		if number, is := value.Value.(hujson.Literal); is && number.Float() == latestVersion {
			r.version = latestVersion
		}
	}
}

// dropBadNewKeys turns the errors at new keys into warnings, and makes comments of those keys.
// Under version 1 they may have held anything, and the policy must still load.
func (r *reader) dropBadNewKeys() (warnings Problems) {
	if r.version > firstVersion {
		return nil
	}
	for _, pointer := range r.newKeys {
		at := validation.Path(pointer)
		i := slices.IndexFunc(r.problems, func(p Problem) bool {
			return !p.Warning && (p.Path == at || strings.HasPrefix(p.Path, at+"[") || strings.HasPrefix(p.Path, at+"."))
		})
		if i >= 0 {
			warnings = append(warnings, r.problem(pointer, "this key is ignored: "+r.problems[i].Message))
			warnings[len(warnings)-1].Warning = true
			blank(&r.tree, pointer)
		}
	}
	return warnings
}

// blank makes a member a comment, on the same lines.
func blank(tree *hujson.Value, pointer string) {
	parent, key := path.Split(pointer)
	object := tree.Find(strings.TrimSuffix(parent, "/")).Value.(*hujson.Object)
	for i, member := range object.Members {
		if member.Name.Value.(hujson.Literal).String() == key {
			object.Members[i].Name.Value = hujson.String("$comment")
		}
	}
}

// NeedsVersion2 names a key that a release which only knows version 1 would ignore; nil if there is none, or the policy says 2.
func (p *Policy) NeedsVersion2() error {
	if p.firstNewKey == "" {
		return nil
	}
	return Problems{p.Problem(p.firstNewKey, `an older skillgate would ignore this key; write "version": 2, so that it refuses the layer instead`)}
}
