package findexpr_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/shell/findexpr"
)

func never(string) bool { return false }

func tree(t testing.TB) string {
	root := t.TempDir()
	for _, name := range []string{".git/HEAD", ".git/refs/main", "src/a.c"} {
		file := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte("x"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.ToSlash(root)
}

// decidable says, for each filter, whether it picks .git or anything in it.
var decidable = map[string]bool{
	"-type f": true, "-name *.c": false, "-name HEAD": true, "-iname head": true, "-name [G-I]E?D": true, "-name [!H]EAD": false,
	"-name [[:upper:]]EAD": true, "! -name *.c": true, "-type l": false, "-maxdepth 1 -type f": false, "-mindepth 3": true, "-mindepth 4": false,
	"-path ./src/*": false, "-path */refs/*": true, "-type f -not -path ./.git/*": false, "-name .git -prune -o -type f": false,
	"-name src -prune -o -type f": true, "( -name *.c -o -name *.h ) -type f": false, "( -name *.c -o -name main )": true,
	"-name HEAD -o -name *.c": false, "-type f -size +1k": false, "-type f -size 1": true, "-type f -size -1M": false, "-regex .*/ma.n": true,
}

func TestReaches(t *testing.T) {
	root := tree(t)
	check := func(filter string, want bool) {
		if got := findexpr.New(strings.Fields(filter)).Reaches(root, root+"/.git", never); got != want {
			t.Errorf("%s: got %t", filter, got)
		}
	}
	for filter, want := range decidable {
		check(filter, want)
	}
	for filter, want := range map[string]bool{"": true, "-mtime +9": true, "! -user x": true, "-mtime +9 -name *.c": false, "-empty": false} {
		check(filter, want)
	}
}

func TestTheRealFindAgrees(t *testing.T) {
	if version, _ := exec.CommandContext(t.Context(), "find", "--version").Output(); !strings.Contains(string(version), "GNU") {
		t.Skip("this test needs GNU find")
	}
	root := tree(t)
	for filter, want := range decidable {
		find := exec.CommandContext(t.Context(), "find", slices.Concat([]string{"."}, strings.Fields(filter), []string{"-print"})...)
		find.Dir = root
		if out, err := find.Output(); err != nil || strings.Contains(string(out), "./.git") != want {
			t.Errorf("%s: find printed %q (%v)", filter, out, err)
		}
	}
}

func FuzzReaches(f *testing.F) {
	for filter := range decidable {
		f.Add(filter)
	}
	root := tree(f)
	f.Fuzz(func(t *testing.T, filter string) {
		if findexpr.New(strings.Split(filter, " ")).Reaches(root+"/src", root+"/.git", never) {
			t.Error("a search reached a place outside its starting point")
		}
		findexpr.New(strings.Split(filter, " ")).Reaches(root, root+"/.git", never)
	})
}
