package patch

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

var cases = map[string]string{
	"*** Add File: n\n+a\n+\n*** Delete File: d\n":                     `[{"path":"n","content":"a\n\n"},{"path":"d","delete":true}]`,
	"  *** Add File: a b: c\r\n+a\r\n":                                 `[{"path":"a b: c","content":"a\n"}]`,
	"*** Add File: n\n+*** Delete File: d\n":                           `[{"path":"n","content":"*** Delete File: d\n"}]`,
	"*** Update File: f\n@@\n-x\n+y\n":                                 `[{"path":"f","content":"one\ny\n  two\nx\n"}]`,
	"*** Update File: f\n@@ two\n-x\n+y\n":                             `[{"path":"f","content":"one\nx\n  two\ny\n"}]`,
	"*** Update File: f\n-x\n+y\n*** End of File\n":                    `[{"path":"f","content":"one\nx\n  two\ny\n"}]`,
	"*** Update File: f\n@@\n one\n-x\n@@\n+end\n":                     `[{"path":"f","content":"one\n  two\nx\nend\n"}]`,
	"*** Update File: f\n*** Move to: g\n@@\n-one\n":                   `[{"path":"f","delete":true},{"path":"g","content":"x\n  two\nx\n"}]`,
	"*** Update File: f\n@@\n-absent\n*** Update File: gone\n@@\n-x\n": `[{"path":"f"},{"path":"gone"}]`,
}

func folder(t testing.TB) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "f"), []byte("one\nx\n  two\nx\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestChanges(t *testing.T) {
	dir := folder(t)
	for body, want := range cases {
		changes, err := Changes("*** Begin Patch\n"+body+"*** End Patch\n", dir)
		if got, _ := json.Marshal(changes); string(got) != want {
			t.Errorf("%q gives %s (%v), want %s", body, got, err, want)
		}
	}
}

func FuzzChanges(f *testing.F) {
	dir := folder(f)
	for body := range cases {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if changes, err := Changes(text, dir); (err == nil) != (len(changes) > 0) {
			t.Errorf("%v with %v", changes, err)
		}
	})
}
