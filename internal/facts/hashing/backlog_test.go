package hashing

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"
)

// huge is more than any machine hashes within a test's deadline. As a sparse file it takes no room.
const huge = 4 << 40

func writeHuge(t *testing.T, dir, name string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("files are not sparse here")
	}
	write(t, dir, name, "")
	if err := os.Truncate(dir+"/"+name, huge); err != nil {
		t.Skip("no sparse file:", err)
	}
}

func inAMinute(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

// awaitIdle does not return while a huge file is being read.
func awaitIdle(h *Hasher) {
	for h.Busy() {
		time.Sleep(10 * time.Millisecond)
	}
}

func TestHashingEndsWhenAHugeFileCountsNoLonger(t *testing.T) {
	for name, cure := range map[string]func(dir string) error{
		"removed":   func(dir string) error { return os.Remove(dir + "/data/x.bin") },
		"cut":       func(dir string) error { return os.Truncate(dir+"/data/x.bin", 1) },
		"moved":     func(dir string) error { return os.Rename(dir+"/data", dir+"/.git") },
		"ignored":   func(dir string) error { return os.WriteFile(dir+"/.gitignore", []byte("data/\n"), 0o644) },
		"and below": func(dir string) error { return os.WriteFile(dir+"/data/.gitignore", []byte("*.bin\n"), 0o644) },
	} {
		t.Run(name, func(t *testing.T) {
			h, dir := newHasher(t)
			write(t, dir, "a.go", "a")
			writeHuge(t, dir, "data/x.bin")
			query := TreeQuery{Dir: dir, Globs: []string{"**"}}
			for range 2 {
				if _, err := h.Tree(inAMinute(t), query); err == nil || err.Error() != "there is no time to hash data/x.bin (4 TiB)" {
					t.Fatal(err)
				}
			}
			for len(h.jobs()) < 2 {
				time.Sleep(time.Millisecond)
			}
			must(t, cure(dir))
			_, err := h.Tree(inAMinute(t), query)
			must(t, err)
			awaitIdle(h)
		})
	}
}

func TestAPinnedFileDoesNotWaitForTheOneItReplaced(t *testing.T) {
	h, dir := newHasher(t)
	writeHuge(t, dir, "x.bin")
	for range 2 {
		_, err := h.File(inAMinute(t), dir+"/x.bin", nil)
		if backlog, is := errors.AsType[*Backlog](err); !is || !strings.Contains(backlog.Cure(), "skillgate actions") {
			t.Fatal(err)
		}
	}
	write(t, dir, "x.bin", "small")
	_, err := h.File(inAMinute(t), dir+"/x.bin", nil)
	must(t, err)
	awaitIdle(h)
}

func TestABacklogNamesWhatWeighsMost(t *testing.T) {
	many := func(form string, count int, size int64) (files []unread) {
		for i := range count {
			files = append(files, unread{path: fmt.Sprintf(form, i), size: size})
		}
		return files
	}
	for _, c := range []struct {
		files       []unread
		names, cure string
	}{
		{[]unread{{"a.go", 9, false}, {"src/x.bin", 3 << 29, false}}, "src/x.bin (1.5 GiB)", "add `/src/x.bin` to /p/.gitignore"},
		{many("src/%d.bin", 2, 1<<30), "src/0.bin (1 GiB) and src/1.bin (1 GiB)", "`/src/0.bin` and `/src/1.bin`"},
		{[]unread{{"a [1]*\n.bin ", 1 << 30, false}}, "a [1]*\n.bin  (1 GiB)", "`/a \\[1]\\**.bin\\ `"},
		{[]unread{{"my data.bin", 1 << 30, true}}, "my data.bin (1 GiB)", "`git -C /p update-index --force-remove -- 'my data.bin'`"},
		{append(many("out/cache/%d/f", 100, 10), many("out/%d.js", 3, 0)...), "out/cache/ (100 files such as f, 1000 bytes)", "`/out/cache/`"},
		{many("%d.txt", 100, 0), "/p (100 files such as 0.txt, 0 bytes)", IgnoreMore},
	} {
		backlog := &Backlog{Dir: "/p", files: c.files}
		if backlog.names() != c.names || !strings.Contains(backlog.Cure(), c.cure) {
			t.Errorf("want %q and %q, got %q and %q", c.names, c.cure, backlog.names(), backlog.Cure())
		}
	}
}

func TestASlowWalkNamesTheCrowdedFolder(t *testing.T) {
	var seen census
	seen.add("", 20)
	seen.add("src/", 900)
	if err := seen.whyLate("/p"); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
	seen.add("gen/a/", 9000)
	seen.add("gen/b/", 9000)
	found, _ := errors.AsType[crowded](seen.whyLate("/p"))
	if found.files != 18000 || !strings.HasSuffix(found.Cure(), "add `/gen/` to /p/.gitignore") {
		t.Errorf("%v. %s", found, found.Cure())
	}
}
