package provenance

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/facts/lineage"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// study is a project whose ledger is written by hand.
type study struct {
	Project
	t    *testing.T
	rows int
}

func newStudy(t *testing.T, files ...string) *study {
	s, err := store.OpenMemory(t.Context())
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	root := paths.Real(paths.Clean(t.TempDir()))
	for _, name := range files {
		must(t, os.MkdirAll(path.Dir(root+"/"+name), 0o700))
		must(t, os.WriteFile(root+"/"+name, []byte(name), 0o600))
	}
	return &study{Project: Project{Store: s, Hasher: hashing.New(s), Root: root}, t: t}
}

// file describes one whose content is its name.
func file(name, more string) string {
	return fmt.Sprintf(`{"path":%q,"sha256":%q%s}`, name, store.Digest([]byte(name)), more)
}

func (s *study) record(command, fields string, blobs ...store.Blob) {
	s.rows++
	body := fmt.Appendf(nil, `{"input":{"tool":{"command":%q}},"records":[{"accepted":true,%s,"receiptComplete":true,"stage":"compliance-result","wallMs":1000}]}`, command, fields)
	row := &store.Row{ID: fmt.Sprint("id", s.rows), Session: "s", Time: int64(s.rows) * 60_000, Project: s.Root, Event: "tool.after", Body: body}
	must(s.t, s.Store.Commit(s.t.Context(), store.Commit{Row: row, Version: store.AnyVersion, Blobs: blobs}))
}

// node is an entity as a reader of the crate sees it.
type node map[string]any

// values gives a property's texts or ids, whether it has one or several.
func (n node) values(property string) (values []string) {
	list, isList := n[property].([]any)
	if !isList && n[property] != nil {
		list = []any{n[property]}
	}
	for _, value := range list {
		if link, is := value.(map[string]any); is {
			value = link["@id"]
		}
		values = append(values, fmt.Sprint(value))
	}
	return values
}

func (n node) is(kinds ...string) bool {
	return slices.ContainsFunc(n.values("@type"), func(kind string) bool { return slices.Contains(kinds, kind) })
}

// readCrate checks what RO-Crate 1.1 and Process Run Crate 0.5 demand, and what they recommend as far as receipts can tell it.
func readCrate(t *testing.T, dir string) map[string]node {
	content, err := os.ReadFile(filepath.Join(dir, "ro-crate-metadata.json"))
	must(t, err)
	var document struct {
		Context []string `json:"@context"`
		Graph   []node   `json:"@graph"`
	}
	must(t, json.Unmarshal(content, &document))
	graph := map[string]node{}
	for _, entity := range document.Graph {
		graph[entity.values("@id")[0]] = entity
	}
	demand := func(holds bool, what string, entity node) {
		if t.Helper(); !holds {
			t.Errorf("%s: %v", what, entity)
		}
	}
	descriptor, root := graph["ro-crate-metadata.json"], graph["./"]
	demand(len(graph) == len(document.Graph) && document.Context[0] == "https://w3id.org/ro/crate/1.1/context", "ids are unique, in the context", nil)
	demand(descriptor.is("CreativeWork") && descriptor.values("about")[0] == "./" && descriptor.values("conformsTo")[0] == "https://w3id.org/ro/crate/1.1", "the descriptor", descriptor)
	demand(root.is("Dataset") && root["name"] != nil && root["description"] != nil && root["license"] != nil && isTime(root["datePublished"]), "the root", root)
	demand(root.values("conformsTo")[0] == "https://w3id.org/ro/wfrun/process/0.5" && graph[root.values("conformsTo")[0]].is("CreativeWork"), "the profile", root)
	for id, entity := range graph {
		for _, property := range []string{"hasPart", "mentions", "instrument", "object", "result", "agent", "author", "license", "mainEntity", "isBasedOn"} {
			demand(!slices.ContainsFunc(entity.values(property), func(id string) bool { return graph[id] == nil }), property+" leads somewhere", entity)
		}
		if entity.is("CreateAction", "ActivateAction") {
			tool := graph[entity.values("instrument")[0]]
			demand(tool.is("SoftwareApplication", "SoftwareSourceCode") && tool["name"] != nil, "an action's tool", tool)
			demand(slices.Contains(root.values("mentions"), id) && entity["name"] != nil && entity["description"] != nil && isTime(entity["endTime"]), "an action", entity)
			demand(entity.is("CreateAction") == (entity["result"] != nil) && graph[entity.values("agent")[0]].is("Person"), "its result and agent", entity)
			for _, data := range slices.Concat(entity.values("object"), entity.values("result")) {
				demand(graph[data].is("File", "Dataset", "Collection", "CreativeWork"), "its data", graph[data])
			}
		}
		if entity.is("File", "Dataset") && id != "./" && id[0] != '#' {
			address, err := url.Parse(id)
			must(t, err)
			copied, _ := os.ReadFile(filepath.Join(dir, address.Path))
			demand(slices.Contains(root.values("hasPart"), id) && (strings.HasSuffix(id, "/") || entity["sha256"] == store.Digest(copied)), "a file is in the crate", entity)
		}
	}
	return graph
}

func isTime(value any) bool {
	_, err := time.Parse(time.RFC3339, fmt.Sprint(value))
	return err == nil
}

func TestTheCrateFollowsTheProfile(t *testing.T) {
	const odd = "raw/a b#1%?.fq"
	s := newStudy(t, odd, "trim.sh", "mid", "NOTES", "qc/report", "a file that is too large to copy")
	listing := hashing.Set{Members: []hashing.Member{{Path: "report", SHA256: store.Digest([]byte("qc/report"))}}}.Listing()
	// The first release's receipts name no action.
	s.record("sh trim.sh", `"artifacts":[`+file("mid", "")+`],"sources":[`+file(odd, `,"role":"input"`)+","+file("trim.sh", `,"role":"script"`)+","+file("gone", "")+`]`)
	s.record("unrelated", `"artifacts":[`+file("other", "")+`],"sources":[]`)
	s.record("", `"action":{"id":"qc","command":"fastqc mid"},"artifacts":[{"path":"qc","base":"qc","files":1,"sha256":"`+store.Digest(listing)+`"}],
		"sources":[`+file("mid", `,"from":"trim"`)+","+file("a file that is too large to copy", "")+`],"rulings":[`+file("NOTES", `,"quote":"Do it."`)+`],
		"checks":[{"command":"sh ok.sh","outputIncludes":"OK","passedAt":"2026-01-01T00:00:00Z"}],"commit":"c0ffee","skillgateVersion":"v2"`, store.Blob{Kind: "listing", Content: listing})

	chain, err := s.Of(t.Context(), "qc/report")
	must(t, err)
	dir := filepath.Join(t.TempDir(), "crate")
	options := CrateOptions{Author: "https://orcid.org/0000-0002-1825-0097", MaxCopyBytes: 20, Now: time.Now()}
	done, err := chain.WriteCrate(dir, options)
	must(t, err)
	if done != (Exported{Runs: 2, Copied: 5, Described: 2}) || len(chain.Changed) != 1 {
		t.Errorf("%+v, with %+v changed", done, chain.Changed)
	}
	graph := readCrate(t, dir)
	first, second := graph[graph["./"].values("mentions")[0]], graph["#run-id3-"+policy.KeyOf("fastqc mid")[:8]]
	if first["name"] != "sh trim.sh" || first.values("instrument")[0] != "trim.sh" || first.values("result")[0] != second.values("object")[0] || second.values("result")[0] != "qc/" {
		t.Errorf("the runs are not linked: %v, %v", first, second)
	}
	if !strings.Contains(second.values("description")[0], "commit: c0ffee") {
		t.Errorf("the commit is missing: %v", second)
	}
	if _, err := chain.WriteCrate(dir, options); err == nil {
		t.Error("a crate was written over another")
	}
}

func TestAReceiptOfTheFirstReleaseStillMakesAStepDone(t *testing.T) {
	s := newStudy(t, "mid")
	s.record("trim", `"artifacts":[`+file("mid", "")+`],"sources":[]`)
	parsed, _ := policy.Parse([]byte(`{"version": 2, "actions": [{"id": "trim", "command": "trim", "files": [{"path": "mid", "role": "output"}],
		"rulings": [], "assertions": [], "estimates": {"wallSeconds": 0, "cpuSeconds": 0, "outputBytes": 0, "networkRequests": 0}}]}`), "", "")
	walker := lineage.Walker{Register: parsed.Register, Root: s.Root, Hasher: hashing.New(s.Store), Store: s.Store}
	if receipt, gaps, err := walker.Own(t.Context(), parsed.Register.All[0]); receipt == nil || len(gaps) > 0 || err != nil {
		t.Errorf("%+v, %+v, %v", receipt, gaps, err)
	}
}
