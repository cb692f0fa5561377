package stamp

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func writeAsOf1970(t *testing.T, path, text string) {
	if err := errors.Join(os.WriteFile(path, []byte(text), 0o600), os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0))); err != nil {
		t.Fatal(err)
	}
	time.Sleep(time.Until(At(path).SettledAt()) + FineStep)
}

func TestKeptContentsFollowAnEditThatKeepsSizeAndTime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy.json")
	var contents Contents
	for _, letter := range []string{"a", "b"} {
		want := strings.Repeat(letter, minContentBytes)
		writeAsOf1970(t, path, want)
		for range 3 {
			if got, err := contents.Read(path, 1<<20); err != nil || string(got) != want {
				t.Fatalf("it does not hold %s: %v", letter, err)
			}
		}
	}
}

func TestAValueIsMadeAgainWhenItsFileComesChangesOrGoes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	var kept Kept[string]
	expect := func(want string) {
		t.Helper()
		made := 0
		for range 5 {
			got, err := kept.Get("key", func(string) (Made[string], error) {
				made++
				content, _ := os.ReadFile(path)
				return Made[string]{Value: string(content), Files: []string{path}}, nil
			})
			if err != nil || got != want {
				t.Fatalf("got %q and %v, want %q", got, err, want)
			}
		}
		if made > 2 && (want == "" || At(path).changed != 0) {
			t.Errorf("%q was made %d times", want, made)
		}
	}
	expect("")
	for _, text := range []string{"a", "b"} {
		writeAsOf1970(t, path, text)
		expect(text)
	}
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	expect("")
}

func TestAFileThatChangesWhileAValueIsMadeIsReadAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	writeAsOf1970(t, path, "")
	var kept Kept[string]
	for _, want := range []string{"", "x", "xx", "xxx"} {
		got, _ := kept.Get("key", func(string) (Made[string], error) {
			content, err := os.ReadFile(path)
			writeAsOf1970(t, path, string(content)+"x")
			return Made[string]{Value: string(content), Files: []string{path}}, err
		})
		if got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}
