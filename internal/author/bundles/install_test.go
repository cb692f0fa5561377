package bundles

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/model/signed"
)

var teamKey = newKey()

func load(dir string) (policy.Source, error) { return core.Location{Path: dir}.Read() }

// stamped is a bundle whose policy holds its revision.
func stamped(revision string, key *PrivateKey) *signed.Bundle {
	source := policy.Source{policy.FileName: fmt.Appendf(nil, `{"$comment":"at %s","mode":"enforce","version":1}`, revision)}
	return must(signed.Read(build(source, revision, key), key.public.Key))
}

func pull(revision, dir string) (Installed, error) {
	return Install(stamped(revision, teamKey), dir, []signed.Key{teamKey.public.Key})
}

func isWhole(source policy.Source) bool {
	return strings.Contains(string(source[policy.FileName]), `"at `+source.Revision()+`","mode":"enforce"`) && !signed.IsUnverified(source)
}

func TestOnlyANewerRevisionIsInstalled(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	for _, step := range []struct{ offered, refusal, after string }{
		{"0", "", "0"}, {"1.9", "", "1.9"}, {"v1.10+abc", "", "v1.10+abc"}, {"1.9", "older", "v1.10+abc"}, {"1.10+def", "no newer", "v1.10+abc"},
		{"1.10.1", "", "1.10.1"}, {RevisionAt(time.Unix(1, 2e6)), "", "19700101.000001.002"},
	} {
		if result, err := pull(step.offered, dir); step.refusal != "" {
			wantError(t, err, step.refusal)
		} else if again := must(pull(step.offered, dir)); err != nil || !result.Changed || result.Repaired || again.Changed {
			t.Errorf("%s: %v, %+v, then %+v", step.offered, err, result, again)
		}
		if got := must(load(dir)); got.Revision() != step.after || !isWhole(got) {
			t.Errorf("after %s the layer is %s", step.offered, got)
		}
	}
	_, err := Install(&signed.Bundle{Layer: policy.Source{policy.ManifestName: []byte(`{"revision": "3f2c1ab"}`)}}, dir, nil)
	wantError(t, err, "cannot be ordered")
}

func TestAnEditIsNoticedAndRepaired(t *testing.T) {
	type texts = map[string]string
	loosen := func(files texts) { files[policy.FileName] = `{"version":1}` }
	for name, c := range map[string]struct {
		edit func(texts)
		want string
	}{
		"the policy":    {loosen, "changed after it was signed"},
		"a module":      {func(files texts) { files["more.rego"] = module }, "changed after it was signed"},
		"the revision":  {func(files texts) { files[policy.ManifestName] = `{"revision":"999"}` }, "changed after it was signed"},
		"no manifest":   {func(files texts) { delete(files, policy.ManifestName) }, "is damaged"},
		"the signature": {func(files texts) { loosen(files); delete(files, ".archive"); delete(files, ".key") }, "valid signature"},
		"another key":   {func(files texts) { check(t, json.Unmarshal(stamped("999", newKey()).Pack(), &files)) }, "valid signature"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			file, files := must(pull("2", dir)).Path, texts{}
			must(load(dir))
			check(t, json.Unmarshal(must(os.ReadFile(file)), &files))
			c.edit(files)
			check(t, os.WriteFile(file, must(json.Marshal(files)), 0o600))
			_, err := load(dir)
			wantError(t, err, c.want)
			if result := must(pull("2", dir)); !result.Repaired || !isWhole(must(load(dir))) {
				t.Errorf("%+v", result)
			}
		})
	}
}

func TestAnEditDoesNotLetAnOlderBundleIn(t *testing.T) {
	dir := t.TempDir()
	file := must(pull("2", dir)).Path
	check(t, os.WriteFile(file, []byte(strings.Replace(string(must(os.ReadFile(file))), "enforce", "observe", 1)), 0o600))
	_, err := pull("1", dir)
	wantError(t, err, "older")
}

func TestAPullReplacesWhatAnUntrustedKeySigned(t *testing.T) {
	dir, other := t.TempDir(), newKey()
	must(Install(stamped("999", other), dir, nil))
	must(pull("2", dir))
	if got := must(load(dir)); got.Revision() != "2" {
		t.Errorf("the layer is %s", got)
	}
}

func TestTheFirstReleasesFileOpensAndGainsASignature(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("../../../testdata/compat/pulled-v1")))
	if got := must(load(dir)); got.Revision() != "2" || !signed.IsUnverified(got) || got["mine.rego"] == nil || got[policy.FileName] == nil {
		t.Errorf("the layer is %s", got)
	}
	_, err := pull("1", dir)
	wantError(t, err, "older")
	if !must(pull("2", dir)).Changed || !isWhole(must(load(dir))) {
		t.Error("it was not replaced")
	}
}

func TestAWrittenLayerIsKept(t *testing.T) {
	dir := t.TempDir()
	must(pull("1", dir))
	check(t, os.WriteFile(filepath.Join(dir, policy.FileName), []byte("mine"), 0o600))
	_, err := pull("2", dir)
	wantError(t, err, "policy.json was not pulled")
	_, err = load(dir)
	wantError(t, err, "has both")
}

func TestAReaderSeesWholeLayersThatNeverGoBack(t *testing.T) {
	const last = 40
	dir := t.TempDir()
	must(pull("0", dir))
	var pulls sync.WaitGroup
	defer pulls.Wait()
	for first := range 4 {
		pulls.Go(func() {
			for revision := first + 1; revision <= last; revision += 4 {
				if _, err := pull(fmt.Sprint(revision), dir); err != nil {
					wantError(t, err, "older")
				}
			}
		})
	}
	for seen := must(ParseRevision("0")); seen.String() != fmt.Sprint(last) && !t.Failed(); {
		read := must(load(dir))
		now := must(ParseRevision(read.Revision()))
		if !isWhole(read) || now.compare(seen) < 0 {
			t.Fatalf("after %s, read %s", seen, read)
		}
		seen = now
	}
}

func BenchmarkLoadingAPulledLayer(b *testing.B) {
	dir, trusted := b.TempDir(), []signed.Key{teamKey.public.Key}
	archive := build(layer, "1", teamKey)
	must(Install(must(signed.Read(archive, trusted...)), dir, trusted))
	b.Run("verify", func(b *testing.B) {
		for b.Loop() {
			must(signed.Read(archive, trusted...))
		}
	})
	b.Run("unchanged", func(b *testing.B) {
		for b.Loop() {
			must(load(dir))
		}
	})
}
