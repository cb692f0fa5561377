package dsh

import (
	"os"
	"path/filepath"
	"testing"
)

var layouts = []string{
	"[]\n", "[]", "# Mine.\n[]\n", "\uFEFF# Mine.\r\n- id: a\r\n  disabled: true\r\n", "- id: a", "  - id: a\n# The end.\n", "---\n- id: a\n",
	"[\n  {id: a},\n]\n", "[{id: a}] # [\n", "- id: a\n  config:\n    mode: !!js process.env.MODE ?? 'x'\n", "- id: a\n  config:\n    text: |\n      one\n",
}

// addAndRemove gives the file after each. The error is that of adding.
func addAndRemove(t *testing.T, text string) (added, removed string, err error) {
	path := filepath.Join(t.TempDir(), patchFile)
	content := func() string {
		content, _ := os.ReadFile(path)
		return string(content)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := openPatches(path)
	if err == nil {
		_, err = p.add(`/home/a "b"/` + pluginFile)
	}
	if added = content(); err != nil {
		return added, added, err
	}
	if p, err = openPatches(path); err != nil || !p.lists() {
		t.Fatalf("%q became %q (%v)", text, added, err)
	}
	if _, err := p.remove(); err != nil {
		t.Fatal(err)
	}
	return added, content(), nil
}

func TestRemovingTheEntryRestoresTheFile(t *testing.T) {
	for _, text := range layouts {
		if added, removed, err := addAndRemove(t, text); err != nil || removed != text {
			t.Errorf("%q became %q, then %q (%v)", text, added, removed, err)
		}
	}
}

func TestWhatIsNoListIsLeftAlone(t *testing.T) {
	for _, text := range []string{"a: b\n", "- [\n", "- id: a\n...\n"} {
		if added, _, err := addAndRemove(t, text); err == nil || added != text {
			t.Errorf("%q became %q (%v)", text, added, err)
		}
	}
}

func FuzzPatches(f *testing.F) {
	for _, text := range layouts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if added, _, err := addAndRemove(t, text); err != nil && added != text {
			t.Errorf("%q became %q in spite of %v", text, added, err)
		}
	})
}
