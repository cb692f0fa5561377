package paths

import (
	"os"
	"path/filepath"
	"testing"
)

func TestExpand(t *testing.T) {
	for _, c := range [][4]string{
		{"/p", "/h", "a/../b", "/p/b"}, {"/p", "/h", "/x//y/", "/x/y"}, {"/p", "/h", `a\b`, `/p/a\b`}, {"/p", "/h", "~/a", "/h/a"}, {"/p", "/h", "~a", "/p/~a"},
		{"C:/p", "C:/h", `a\..\b`, "C:/p/b"}, {"C:/p", "C:/h", `d:\x\y`, "D:/x/y"}, {"C:/p", "C:/h", `~\.ssh`, "C:/h/.ssh"}, {"C:/p", "", `..\..\..`, "C:/"},
		{"/p", "", `C:\repo\.git`, "C:/repo/.git"}, {"C:/p", "", `\\server\share\a`, "//server/share/a"}, {"C:/p", "", `\top`, "C:/top"}, {"C:/p", "", "/top", "C:/top"},
		{"//server/share", "", `a\b`, "//server/share/a/b"}, {"C:/p", "", "/d/x", "D:/x"}, {"C:/p", "", `\\?\c:\long`, "C:/long"},
	} {
		if got := Expand(c[0], c[1], c[2]); got != c[3] {
			t.Errorf("%q in %s: got %s, want %s", c[2], c[0], got, c[3])
		}
	}
}

func TestRel(t *testing.T) {
	for _, c := range [][3]string{
		{"/p", "/p/a/b", "a/b"}, {"/p", "/p", "."}, {"/", "/a", "a"}, {"/p", "/project", ""}, {"/p", "/P/a", ""}, {"/p", "/p/..a", "..a"},
		{"C:/Repo", "C:/repo/A", "A"}, {"C:/", "C:/a", "a"}, {"C:/p", "D:/p/a", ""},
	} {
		if got, inside := Rel(c[0], c[1]); inside != (c[2] != "") || (inside && got != c[2]) {
			t.Errorf("%s in %s: got %q, %v", c[1], c[0], got, inside)
		}
	}
}

func TestDirEndsAtARoot(t *testing.T) {
	for path, want := range map[string]string{"/a": "/", "/": "/", "C:/a": "C:/", "C:/": "C:/", "//server/share/a": "//server/share"} {
		if got := Dir(path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestRealFollowsDanglingLinksAndEndsOnALoop(t *testing.T) {
	dir := Real(t.TempDir())
	for name, target := range map[string]string{"dangling": "gone/file", "here": ".", "a": "b", "b": "a"} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
	}
	for name, want := range map[string]string{"dangling": "gone/file", "here/new/file": "new/file", "here/dangling": "gone/file"} {
		if got := Real(dir + "/" + name); got != dir+"/"+want {
			t.Errorf("%s: got %s", name, got)
		}
	}
	for path, want := range map[string]string{dir + "/here/dangling": dir + "/dangling", "/": "/", "C:/": "C:/"} {
		if got := RealEntry(path); got != want {
			t.Errorf("the entry %s: got %s", path, got)
		}
	}
	if got := Real(dir + "/a/x"); Dir(Dir(got)) != dir {
		t.Errorf("a loop gives %s", got)
	}
}
