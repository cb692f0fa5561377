package bundles

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// stamped is a layer each of whose files holds its revision.
func stamped(revision string) policy.Source {
	text := fmt.Appendf(nil, `{"revision": %q}`, revision)
	return policy.Source{policy.ManifestName: text, policy.FileName: text, "a.rego": text, "r" + revision + ".rego": text}
}

func TestOnlyANewerRevisionIsInstalled(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	for _, step := range []struct{ offered, refusal, after string }{
		{"0", "", "0"}, {"1.9", "", "1.9"}, {"v1.10+abc", "", "v1.10+abc"}, {"1.9", "older", "v1.10+abc"}, {"1.10+def", "no newer", "v1.10+abc"},
		{"3f2c1ab", "cannot be ordered", "v1.10+abc"}, {"1.10.1", "", "1.10.1"}, {RevisionAt(time.Unix(1, 2e6)), "", "19700101.000001.002"},
	} {
		if result, err := Install(stamped(step.offered), dir); step.refusal != "" {
			wantError(t, err, step.refusal)
		} else if again := must(Install(stamped(step.offered), dir)); err != nil || !result.Changed || again.Changed {
			t.Errorf("%s: %v, %+v, then %+v", step.offered, err, result, again)
		}
		if got := must(policy.ReadPath(dir)); string(got.Pack()) != string(stamped(step.after).Pack()) {
			t.Errorf("after %s the layer is %s", step.offered, got.Pack())
		}
	}
}

func TestADamagedLayerIsRepairedAndAWrittenOneKept(t *testing.T) {
	dir := filepath.Dir(write(t, policy.PulledName, "{"))
	_, err := policy.ReadPath(dir)
	wantError(t, err, "is damaged")
	must(Install(stamped("1"), dir))
	check(t, os.WriteFile(filepath.Join(dir, policy.FileName), []byte("mine"), 0o600))
	_, err = Install(stamped("2"), dir)
	wantError(t, err, "policy.json was not pulled")
	_, err = policy.ReadPath(dir)
	wantError(t, err, "has both")
}

func TestAReaderSeesWholeLayersThatNeverGoBack(t *testing.T) {
	const last = 40
	dir := t.TempDir()
	must(Install(stamped("0"), dir))
	var pulls sync.WaitGroup
	defer pulls.Wait()
	for first := range 4 {
		pulls.Go(func() {
			for revision := first + 1; revision <= last; revision += 4 {
				if _, err := Install(stamped(fmt.Sprint(revision)), dir); err != nil {
					wantError(t, err, "older")
				}
			}
		})
	}
	for seen := must(ParseRevision("0")); seen.String() != fmt.Sprint(last) && !t.Failed(); {
		read := must(policy.ReadPath(dir))
		now := must(ParseRevision(read.Revision()))
		if string(read.Pack()) != string(stamped(now.String()).Pack()) || now.compare(seen) < 0 {
			t.Fatalf("after %s, read %s", seen, read.Pack())
		}
		seen = now
	}
}
