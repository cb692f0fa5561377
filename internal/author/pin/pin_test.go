package pin

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func openWith(t *testing.T, content string) (*Editor, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policy.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	editor, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	editor.Protect([]string{"job"}, nil, "job")
	return editor, path
}

func TestAWindowsFileStaysOne(t *testing.T) {
	editor, path := openWith(t, "\ufeff{\r\n\t\"version\": 1\r\n}\r\n")
	_, err := editor.Save("")
	if got, _ := os.ReadFile(path); err != nil || string(got) != "\ufeff{\r\n\t\"version\": 1,\r\n\t\"protect\": [\r\n\t\t\"job\"\r\n\t]\r\n}\r\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnEditMadeWhileHashingIsKept(t *testing.T) {
	const edited = `{"version": 1, "ttl": "1h"}`
	editor, path := openWith(t, `{"version": 1}`)
	if err := os.WriteFile(path, []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := editor.Save("")
	if got, _ := os.ReadFile(path); string(got) != edited || err == nil || !strings.Contains(err.Error(), "edited meanwhile") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestASectionOfTheWrongFormIsNamed(t *testing.T) {
	editor, _ := openWith(t, `{"version": 1, "actions": {}}`)
	editor.Register(Action{Command: "job"}, Additions{})
	if _, err := editor.Save(""); err == nil || !strings.Contains(err.Error(), "/actions has the wrong form") {
		t.Errorf("got %v", err)
	}
}
