package content

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/stamp"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
)

// unhashedFiles are some files of the work tree. The hash of a large one is kept between decisions.
type unhashedFiles struct {
	small, large []git.Entry
	backlog      *hashing.Backlog
}

// hash fills in c.hashed for some files of the work tree.
func (c *Checkout) hash(ctx context.Context, files []git.Entry) error {
	todo := c.sortOut(ctx, files)
	if len(files) > hashing.MaxTreeFiles {
		return hashing.TooMany{Backlog: todo.backlog}
	}
	if err := c.hashLarge(ctx, todo); err != nil {
		return err
	}
	if todo.backlog.Outlasts(ctx) && todo.large == nil {
		return todo.backlog
	}
	versions, err := c.Hash(ctx, todo.small)
	if _, isSlow := errors.AsType[*git.Slow](err); isSlow {
		return todo.backlog
	}
	maps.Copy(c.hashed, versions)
	return cmp.Or(err, ctx.Err())
}

// sortOut fills in c.hashed where that takes no reading, and gives the other files, as far as it gets in time.
func (c *Checkout) sortOut(ctx context.Context, files []git.Entry) unhashedFiles {
	todo := unhashedFiles{backlog: &hashing.Backlog{Dir: c.Top}}
	for _, file := range files {
		if _, known := c.hashed[file.Path]; known || ctx.Err() != nil {
			continue
		}
		info, err := os.Lstat(c.Top + "/" + file.Path)
		switch {
		case err != nil || (!info.Mode().IsRegular() && info.Mode().Type() != fs.ModeSymlink):
			// It is gone by now, or is a FIFO or the like, which has no content.
			c.hashed[file.Path] = git.Version{}
			continue
		case info.Size() < hashing.LargeBytes:
			todo.small = append(todo.small, file)
		case c.recalls(ctx, file):
			continue
		default:
			todo.large = append(todo.large, file)
		}
		todo.backlog.Add(file.Path, info.Size(), file.Mode != "")
	}
	return todo
}

// purposeOf has what the index holds, on which a file's version can depend.
func purposeOf(file git.Entry) string { return "git " + file.ID }

func (c *Checkout) recalls(ctx context.Context, file git.Entry) bool {
	both, known := c.all.Hasher.Recall(ctx, c.Top+"/"+file.Path, purposeOf(file))
	if known {
		c.hashed[file.Path] = versionIn(both)
	}
	return known
}

func versionIn(both string) git.Version {
	mode, id, _ := strings.Cut(both, " ")
	return git.Version{Mode: mode, ID: id}
}

func (c *Checkout) hashLarge(ctx context.Context, todo unhashedFiles) error {
	if todo.large == nil {
		return nil
	}
	var all []hashing.Derivation
	for _, file := range todo.large {
		// This may outlast the decision, so it changes nothing of the checkout.
		compute := func(ctx context.Context) (string, error) {
			versions, err := c.Hash(ctx, []git.Entry{file})
			return versions[file.Path].Mode + " " + versions[file.Path].ID, err
		}
		all = append(all, hashing.Derivation{Path: c.Top + "/" + file.Path, Purpose: purposeOf(file), Compute: compute})
	}
	results, err := c.all.Hasher.Remember(ctx, todo.backlog, all)
	for i, result := range results {
		path := todo.large[i].Path
		switch {
		case result.Err == nil:
			c.hashed[path] = versionIn(result.Value)
		case !paths.Exists(all[i].Path):
			c.hashed[path] = git.Version{}
		case errors.Is(result.Err, hashing.ErrChanged):
			// A file that is being written, such as a log, equals no other version.
			c.hashed[path] = git.Version{Mode: "100644", ID: "changing:" + stamp.Text(all[i].Path)}
		default:
			return fmt.Errorf("%s: %w", path, result.Err)
		}
	}
	return err
}

// blamed names the tracked files that a slow status is likely to be reading: huge ones that have changed since the index was written.
func (c *Checkout) blamed(err error) error {
	const hugeBytes, longestLook = 256 << 20, 200 * time.Millisecond
	slow, isSlow := errors.AsType[*git.Slow](err)
	if !isSlow {
		return err
	}
	index, statErr := os.Stat(c.GitDir + "/index")
	backlog, giveUp := &hashing.Backlog{Dir: c.Top}, time.Now().Add(longestLook)
	for _, file := range slow.Index {
		if statErr != nil || time.Now().After(giveUp) {
			break
		}
		info, statErr := os.Lstat(c.Top + "/" + file.Path)
		if statErr == nil && info.Size() >= hugeBytes && !info.ModTime().Before(index.ModTime()) {
			backlog.Add(file.Path, info.Size(), true)
			err = backlog
		}
	}
	return err
}
