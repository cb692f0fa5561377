package hashing

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Backlog is the files that are still to be read. It is also the error of a caller who cannot wait for them.
type Backlog struct {
	// Dir is where the paths start.
	Dir string

	files []unread
	// pinned says that a policy names the files, so that ignoring them would not help.
	pinned bool
}

type unread struct {
	path    string
	size    int64
	tracked bool
}

// costOfOpening a file is about that of reading so many bytes.
const costOfOpening = 16 << 10

func (u unread) cost() float64 { return costOfOpening + float64(u.size) }

func costOf(files []unread) (total float64) {
	for _, file := range files {
		total += file.cost()
	}
	return total
}

func byCost(a, b unread) int {
	return cmp.Or(cmp.Compare(b.size, a.size), strings.Compare(a.path, b.path))
}

// Add takes a file. tracked says that git's index has it.
func (b *Backlog) Add(path string, size int64, tracked bool) {
	b.files = append(b.files, unread{path, size, tracked})
}

// Outlasts reports whether even a fast machine could not read it all before a context's deadline.
func (b *Backlog) Outlasts(ctx context.Context) bool {
	const bytesPerSecond = 2 << 30
	deadline, has := ctx.Deadline()
	if !has || len(b.files) == 0 {
		return false
	}
	longest := max(slices.MinFunc(b.files, byCost).cost(), costOf(b.files)/float64(runtime.GOMAXPROCS(0)))
	return longest/bytesPerSecond > time.Until(deadline).Seconds()
}

// burden is a file, or a folder with its slash, that makes up much of a backlog. The backlog's own folder is "".
type burden struct {
	path  string
	files []unread
}

// most is the share of a backlog that its burdens must make up.
const most = 0.9

// burdens gives the few largest files, or else the deepest folder, that are most of the work.
func (b *Backlog) burdens() (found []burden) {
	const few = 5
	files := slices.SortedFunc(slices.Values(b.files), byCost)
	left := most * costOf(files)
	for _, file := range files[:min(few, len(files))] {
		found = append(found, burden{file.path, []unread{file}})
		left -= file.cost()
		if left <= 0 {
			return found
		}
	}
	folder := burden{files: files}
	// A folder at the top is worth naming even if it is only the larger part.
	for share := 0.5; ; share = most {
		inner := folder.heaviestFolder()
		if inner.files == nil || costOf(inner.files) < share*costOf(folder.files) {
			return []burden{folder}
		}
		folder = inner
	}
}

func (b burden) heaviestFolder() (heaviest burden) {
	folders := map[string][]unread{}
	for _, file := range b.files {
		if name, _, isBelow := strings.Cut(file.path[len(b.path):], "/"); isBelow {
			folders[name] = append(folders[name], file)
		}
	}
	var highest float64
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		if cost := costOf(folders[name]); cost > highest {
			heaviest, highest = burden{b.path + name + "/", folders[name]}, cost
		}
	}
	return heaviest
}

func (b burden) isTracked() bool {
	tracked := slices.DeleteFunc(slices.Clone(b.files), func(file unread) bool { return !file.tracked })
	return costOf(tracked) > (1-most)*costOf(b.files)
}

// names words the burdens, each with its size.
func (b *Backlog) names() string {
	var names []string
	for _, each := range b.burdens() {
		var bytes float64
		for _, file := range each.files {
			bytes += float64(file.size)
		}
		name, size := cmp.Or(each.path, b.Dir), sizeInWords(bytes)
		if b.pinned {
			name = path.Join(b.Dir, each.path)
		}
		if len(each.files) > 1 {
			size = fmt.Sprintf("%d files such as %s, %s", len(each.files), path.Base(each.files[0].path), size)
		}
		names = append(names, fmt.Sprintf("%s (%s)", name, size))
	}
	return strings.Join(names, " and ")
}

func sizeInWords(bytes float64) string {
	units := []string{"bytes", "KiB", "MiB", "GiB", "TiB"}
	for bytes >= 1024 && len(units) > 1 {
		bytes, units = bytes/1024, units[1:]
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", bytes), ".0") + " " + units[0]
}

func (b *Backlog) Error() string { return "there is no time to hash " + b.names() }

// IgnoreMore is the cure for a tree that is too large, where no part of it stands out.
const IgnoreMore = "Add the folders that no check reads, such as data and build output, to .gitignore"

// Cure is a step that takes the backlog out of a decision's way.
func (b *Backlog) Cure() string {
	if b.pinned {
		return "Run `skillgate actions`, which takes the time to hash it and remembers the result"
	}
	var lines, tracked []string
	// `git rm` may read the file first, but it alone takes a folder.
	untrack := "update-index --force-remove"
	for _, each := range b.burdens() {
		if each.path == "" {
			return IgnoreMore
		}
		lines = append(lines, "`"+ignoreLine(each.path)+"`")
		if strings.HasSuffix(each.path, "/") {
			untrack = "rm -r -f --cached"
		}
		if each.isTracked() {
			tracked = append(tracked, shell.QuoteWord(each.path))
		}
	}
	cure := fmt.Sprintf("If no check reads it, add %s to %s", strings.Join(lines, " and "), path.Join(b.Dir, ".gitignore"))
	if tracked != nil {
		cure += fmt.Sprintf(" and run `git -C %s %s -- %s`, which only stops git tracking it", shell.QuoteWord(b.Dir), untrack, strings.Join(tracked, " "))
	}
	return cure
}

var (
	ignoreSpecials = regexp.MustCompile(`[\\*?\[]| $`)
	// unwritable characters could not be shown, or would end the line.
	unwritable = regexp.MustCompile("[\\p{C}\\p{Zl}\\p{Zp}`]")
)

// ignoreLine is the line of a .gitignore for one path.
func ignoreLine(path string) string {
	return "/" + unwritable.ReplaceAllString(ignoreSpecials.ReplaceAllString(path, `\$0`), "*")
}

// TooMany is the error of a tree that has more than MaxTreeFiles.
type TooMany struct{ *Backlog }

func (t TooMany) Error() string {
	return fmt.Sprintf("more than %d files would have to be hashed, most of them in %s", MaxTreeFiles, t.names())
}

// Awaited gives the backlogs that a caller is waiting for now.
func (h *Hasher) Awaited() (backlogs []*Backlog) {
	for _, running := range h.jobs() {
		// A large file of a tree is in the tree's backlog too.
		if backlog := running.backlog.Load(); backlog != nil && running.waiting.Err() == nil && (running.resumable || backlog.pinned) && len(backlog.files) > 0 {
			backlogs = append(backlogs, backlog)
		}
	}
	return backlogs
}

// Notice tells a person who waits for the backlog what it is, and how to do without it.
func (b *Backlog) Notice() string {
	cure := b.Cure()
	if b.pinned {
		cure = "Wait for it, or press Ctrl-C and, if it should not be so large, restore it or take it out of the action's files"
	}
	return "still hashing " + b.names() + ". " + cure + "."
}
