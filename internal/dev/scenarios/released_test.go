package scenarios

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// recordAsFirstRelease stores a pass of the default policy's check on the start files, in the form that the first release wrote.
// That release did not ask git: it kept a list of the files' SHA-256, and named the check by this key.
func (r *repository) recordAsFirstRelease() {
	const key = "9e23d6c443d4880e7d3684b1"
	manifest := []byte("skillgate tree 1\n")
	for _, name := range []string{"check.sh", "src/a", "src/b"} {
		manifest = fmt.Appendf(manifest, "%s\x00%s", name, sha256.Sum256([]byte(startFiles[name])))
	}
	now := time.Now().UnixMilli()
	proof := fmt.Appendf(nil, `{"proof":{"run":{"passed":true,"policy":%q,"time":%d,"tree":%q}}}`, store.Digest(nil), now, store.Digest(manifest))
	err := r.engine.Store().Commit(r.t.Context(), store.Commit{
		Row:     &store.Row{ID: "released", Session: "released", Time: now},
		Changes: []store.Change{{Address: store.Address{Name: "proof/project/" + key + "/" + r.project}, Body: proof}},
		Blobs:   []store.Blob{{Kind: "tree", Content: manifest}},
	})
	if err != nil {
		r.t.Fatal(err)
	}
}

func TestAPassOfTheFirstReleaseStillHolds(t *testing.T) {
	r := newRepository(t, defaultPolicy)
	// Nothing is known of this remote, so every file counts as changed.
	const push = "git push ../elsewhere main"
	if decision := r.ask(push); decision.Effect != event.Deny {
		t.Fatalf("without the pass: %s", decision.Effect)
	}
	r.recordAsFirstRelease()
	if decision := r.ask(push); decision.Effect != event.Allow {
		t.Errorf("with the pass: %s", textOf(decision))
	}
	r.must("echo BROKEN > src/a && git commit -qam change")
	if text := textOf(r.ask(push)); !strings.Contains(text, "src/a changed") {
		t.Errorf("after a commit: %s", text)
	}
	r.must("git show HEAD~1:src/a > src/a")
	if text := textOf(r.ask(push)); !strings.Contains(text, "src/a is not committed") {
		t.Errorf("with the fix only in the work tree: %s", text)
	}
}
