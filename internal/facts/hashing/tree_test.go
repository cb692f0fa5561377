package hashing

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/stamp"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newHasher's clock is a minute ahead, so that it trusts the stamps of files that were just written.
func newHasher(t testing.TB) (h *Hasher, dir string) {
	t.Helper()
	s, err := store.OpenMemory(t.Context())
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	h = New(s)
	t.Cleanup(h.Stop)
	h.now = func() time.Time { return time.Now().Add(time.Minute) }
	return h, paths.Real(t.TempDir())
}

// write takes names and contents in turn.
func write(t testing.TB, dir string, files ...string) {
	t.Helper()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(pair[1]), 0o600))
	}
}

func hashTree(t testing.TB, h *Hasher, dir string, globs ...string) Tree {
	t.Helper()
	tree, err := h.Tree(t.Context(), TreeQuery{Dir: dir, Globs: globs, Without: []string{dir + "/state"}})
	must(t, err)
	return tree
}

func wantFiles(t *testing.T, tree Tree, want string) {
	t.Helper()
	if got := strings.Join(Changed(nil, tree.Manifest), " "); got != want {
		t.Errorf("files %q, want %q", got, want)
	}
}

func runGit(t *testing.T, dir string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	command := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	command.Dir, command.Env = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	out, err := command.Output()
	must(t, err)
	return string(out)
}

func TestDigestFollowsPathsAndContent(t *testing.T) {
	h, dir := newHasher(t)
	write(t, dir, "a.go", "a", "p/b.go", "b", "p/c.txt", "c")
	first := hashTree(t, h, dir, "**/*.go")
	time.Sleep(stamp.FineStep)
	write(t, dir, "a.go", "x", "p/new.go", "")
	must(t, os.Remove(dir+"/p/b.go"))
	if got := Changed(first.Manifest, hashTree(t, h, dir, "**/*.go").Manifest); !slices.Equal(got, []string{"a.go", "p/b.go", "p/new.go"}) {
		t.Errorf("changed: %q", got)
	}
	time.Sleep(stamp.FineStep)
	write(t, dir, "a.go", "a", "p/b.go", "b", "p/c.txt", "other")
	must(t, os.Remove(dir+"/p/new.go"))
	if again := hashTree(t, h, dir, "**/*.go"); again.Digest != first.Digest || again.Files != 2 {
		t.Errorf("restored files give %+v, want the digest %s", again, first.Digest)
	}
}

func TestGlobs(t *testing.T) {
	h, dir := newHasher(t)
	write(t, dir, "a.go", "", "go.mod", "", "p/b.go", "", "p/q/c.go", "", "p/q/d.md", "", "state/x.go", "")
	for glob, want := range map[string]string{
		"**": "a.go go.mod p/b.go p/q/c.go p/q/d.md", "*.go": "a.go", "./go.mod": "go.mod", "p/*/*.go": "p/q/c.go", "*/*.go": "p/b.go",
		"p/**/*.{go,md}": "p/b.go p/q/c.go p/q/d.md", "p/q/": "p/q/c.go p/q/d.md", "{p/q,.}/c.go": "p/q/c.go", dir + "/p/*": "p/b.go",
		"**/c.go": "p/q/c.go", "**/a.go": "a.go", "none/**": "",
	} {
		t.Run(glob, func(t *testing.T) { wantFiles(t, hashTree(t, h, dir, glob), want) })
	}
	for _, glob := range []string{"../x", "/elsewhere/*", "[a"} {
		if _, err := h.Tree(t.Context(), TreeQuery{Dir: dir, Globs: []string{glob}}); err == nil {
			t.Errorf("%q gave no error", glob)
		}
	}
}

func TestIgnoresWhatGitIgnores(t *testing.T) {
	for name, setUp := range map[string][]string{
		"plain": {"init", "status"}, "index 4": {"init", "update-index --index-version 4"},
		"split index": {"init", "update-index --split-index"}, "SHA-256": {"init --object-format=sha256", "status"},
	} {
		t.Run(name, func(t *testing.T) {
			h, dir := newHasher(t)
			runGit(t, dir, strings.Fields(setUp[0])...)
			write(t, dir, ".gitignore", "\uFEFF*.log\r\n!keep.log\n/top\nbuild/\n# note\ndoc/**\n!doc/in\n{a,b}\nspace  \n\\#x\n**/deep/*.o\nv[[:digit:]]\n",
				"p/.gitignore", "!*.log\n/local\n", ".git/info/exclude", "mine\n")
			for name := range strings.FieldsSeq(`x.log keep.log top p/top build/a build/kept build/z/kept build/z/no p/build doc/in doc/out a {a,b} space #x
				deep/a.o p/deep/a.o p/deep/q/a.o v1 vx p/y.log p/local p/q/local mine tracked.log later.log`) {
				write(t, dir, name, name)
			}
			runGit(t, dir, "add", "-f", "tracked.log", "build/kept", "build/z/kept")
			runGit(t, dir, strings.Fields(setUp[1])...)
			runGit(t, dir, "add", "-f", "-N", "later.log")
			for _, from := range []string{dir, dir + "/p", dir + "/build"} {
				want := slices.Sorted(strings.FieldsSeq(runGit(t, from, "ls-files", "-co", "--exclude-standard")))
				wantFiles(t, hashTree(t, h, from, "**"), strings.Join(want, " "))
			}
		})
	}
}

func TestOtherWorkTrees(t *testing.T) {
	h, dir := newHasher(t)
	write(t, dir, "a", "", ".gitignore", "/own\n", "own/x", "", "own/y", "", "own/.gitignore", "y", "inner/b", "")
	wantFiles(t, hashTree(t, h, dir, "**"), ".gitignore a inner/b")
	runGit(t, dir, "init")
	runGit(t, dir, "add", "a")
	runGit(t, dir, "commit", "-m", "a")
	runGit(t, dir, "worktree", "add", "linked")
	runGit(t, dir+"/inner", "init")
	wantFiles(t, hashTree(t, h, dir, "**"), ".gitignore a inner/b")
	wantFiles(t, hashTree(t, h, dir+"/linked", "**"), "a")
	wantFiles(t, hashTree(t, h, dir+"/own", "**"), ".gitignore x")
}
