package content

import (
	"context"
	"errors"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// Checkouts opens the repositories of one decision, each once. It is for one goroutine.
type Checkouts struct {
	Variables settings.Variables
	Hasher    *hashing.Hasher

	opened map[string]*Checkout
}

// Checkout is a folder of a work tree. It remembers what git has said, so that several checks share the cost.
type Checkout struct {
	*git.Repository
	// Folder is its path from the top: "", or a path and a slash.
	Folder string

	all    *Checkouts
	status *git.Status
	refs   map[string]git.Ref
	branch string
	files  map[string][]git.Entry
	diffs  map[[2]string][]git.Change
	hashed map[string]git.Version
}

// Open gives git.ErrNoRepository also for a folder that its repository ignores: that is a project of its own.
func (c *Checkouts) Open(ctx context.Context, dir string) (*Checkout, error) {
	checkout, known := c.opened[dir]
	if known && checkout == nil {
		return nil, git.ErrNoRepository
	}
	if known {
		return checkout, nil
	}
	checkout, err := c.open(ctx, dir)
	if err == nil || errors.Is(err, git.ErrNoRepository) {
		if c.opened == nil {
			c.opened = map[string]*Checkout{}
		}
		c.opened[dir] = checkout
	}
	return checkout, err
}

func (c *Checkouts) open(ctx context.Context, dir string) (*Checkout, error) {
	repository, err := git.Open(ctx, dir, c.Variables)
	if err != nil {
		return nil, err
	}
	checkout := &Checkout{
		Repository: repository, all: c,
		files: map[string][]git.Entry{}, diffs: map[[2]string][]git.Change{}, hashed: map[string]git.Version{},
	}
	rel, _ := paths.Rel(repository.Top, dir)
	if rel == "." {
		return checkout, nil
	}
	checkout.Folder = rel + "/"
	if repository.Ignores(ctx, rel) {
		return nil, git.ErrNoRepository
	}
	return checkout, nil
}

// Name is the same for this folder in all worktrees of the repository.
func (c *Checkout) Name() string { return store.Digest([]byte(c.Common + "\x00" + c.Folder))[:16] }

// Status is git's, as it was when first asked for.
func (c *Checkout) Status(ctx context.Context) (*git.Status, error) {
	if c.status != nil {
		return c.status, nil
	}
	status, err := c.Repository.Status(ctx, c.Folder)
	if err != nil {
		return nil, c.blamed(err)
	}
	c.status = status
	if _, known := c.files[status.Head]; known {
		return status, nil
	}
	// The index and its differences give the files of HEAD, without a further process.
	atHead := map[string]git.Version{}
	for path, file := range status.Dirty {
		atHead[path] = file.Head
	}
	c.files[status.Head] = slices.AppendSeq(make([]git.Entry, 0, len(status.Index)), overlaid(status.Index, atHead))
	return status, nil
}

func (c *Checkout) filesOf(ctx context.Context, commit string) ([]git.Entry, error) {
	if files, known := c.files[commit]; known {
		return files, nil
	}
	files, err := c.Files(ctx, commit, c.Folder)
	if err == nil {
		c.files[commit] = files
	}
	return files, err
}

// Between gives all files of the folder that differ between two commits, bound or not.
func (c *Checkout) Between(ctx context.Context, from, to string) ([]git.Change, error) {
	if changes, known := c.diffs[[2]string{from, to}]; known {
		return changes, nil
	}
	changes, err := c.Diff(ctx, from, to, c.Folder)
	if err == nil {
		c.diffs[[2]string{from, to}] = changes
	}
	return changes, err
}

// nested opens the repository at a path; nil if none is checked out there.
func (c *Checkout) nested(ctx context.Context, path string) (*Checkout, error) {
	dir := c.Top + "/" + path
	if !paths.Exists(dir+"/.git") || paths.Real(dir) != dir {
		return nil, nil
	}
	inner, err := c.all.Open(ctx, dir)
	if errors.Is(err, git.ErrNoRepository) {
		return nil, nil
	}
	return inner, err
}

// StatusAt gives that of the work tree whose top is a folder; nil if it is none.
func (c *Checkout) StatusAt(ctx context.Context, top string) (*git.Status, error) {
	if !paths.Exists(top + "/.git") {
		return nil, nil
	}
	other, err := c.all.Open(ctx, top)
	if err != nil {
		return nil, err
	}
	return other.Status(ctx)
}

// Refs are git's, as they were when first asked for. The second result is the branch that is checked out.
func (c *Checkout) Refs(ctx context.Context) (refs map[string]git.Ref, branch string, err error) {
	if c.refs == nil {
		c.refs, err = c.Repository.Refs(ctx)
		c.branch = c.Branch(ctx)
	}
	if err != nil {
		c.refs = nil
	}
	return c.refs, c.branch, err
}
