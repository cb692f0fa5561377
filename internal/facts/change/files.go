package change

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Op is what a change does to a file.
type Op string

// The things that a change does to a file.
const (
	Create Op = "create"
	Edit   Op = "edit"
	Delete Op = "delete"
)

// File is one of a change.
type File struct {
	// Path is relative to the checkout, and Absolute the same from the top of the disk.
	Path, Absolute string
	Op             Op
	// Branch is where the change lands.
	Branch string
	Now    Version
	// Was has a version for each parent.
	Was []Version
}

// Version says where a file's text is. The zero value has no lines.
type Version struct {
	// Blob is an object of git's, and Disk a path.
	Blob, Disk string
	Text       *string
	// HasRunTimeParts says that Text holds the source of some.
	HasRunTimeParts bool
	// Kept are its matching lines, by pattern, where the text itself is gone.
	Kept map[string][]Line
	// Unknown says that only a run would tell. No line of such a file is added or removed.
	Unknown bool
}

// Reader finds the lines that a change adds and removes. It remembers what it has read of git and of the disk.
type Reader struct {
	// Repository is needed for blobs.
	Repository *git.Repository

	scanned map[scanned][]Line
}

type scanned struct{ blob, disk, pattern string }

// Difference is what a change does to the lines of one file that match a pattern.
type Difference struct{ Added, Removed []Line }

// Differences gives that of each file. A line that goes from a deleted file to a new one has only moved, as in a rename.
func (r *Reader) Differences(ctx context.Context, files []File, pattern *regexp.Regexp) ([]Difference, error) {
	err := r.fetch(ctx, files, pattern)
	if err != nil {
		return nil, err
	}
	all := make([]Difference, len(files))
	gone, arrived := tally{}, tally{}
	for i, file := range files {
		all[i], err = r.difference(ctx, file, pattern)
		switch {
		case err != nil:
			return nil, err
		case file.Op == Delete:
			gone.add(all[i].Removed)
		case file.Op == Create:
			arrived.add(all[i].Added)
		}
	}
	for i, file := range files {
		switch file.Op {
		case Create:
			all[i].Added = gone.take(all[i].Added)
		case Delete:
			all[i].Removed = arrived.take(all[i].Removed)
		}
	}
	return all, nil
}

// difference takes a line for added if no parent has it, and for removed if every parent has.
func (r *Reader) difference(ctx context.Context, file File, pattern *regexp.Regexp) (d Difference, err error) {
	if file.Now.Unknown || slices.ContainsFunc(file.Was, func(was Version) bool { return was.Unknown }) {
		return d, nil
	}
	now, err := r.Lines(ctx, file.Now, pattern)
	if err != nil {
		return d, err
	}
	d.Added = now
	for i, version := range file.Was {
		was, err := r.Lines(ctx, version, pattern)
		if err != nil {
			return d, err
		}
		d.Added = common(d.Added, without(now, was))
		if i == 0 {
			d.Removed = without(was, now)
		} else {
			d.Removed = common(d.Removed, without(was, now))
		}
	}
	if file.Now.HasRunTimeParts {
		d.Added = slices.DeleteFunc(slices.Clone(d.Added), func(line Line) bool { return !pattern.MatchString(shell.MaskRunTime(line.Excerpt)) })
	}
	return d, nil
}

// common gives those of some lines that are among others too. Of equal ones it keeps the last, which are likelier to be new.
func common(lines, others []Line) (both []Line) {
	left := tallyOf(others)
	for _, line := range slices.Backward(lines) {
		if left[line.Key] > 0 {
			left[line.Key]--
			both = append(both, line)
		}
	}
	slices.Reverse(both)
	return both
}

// fetch scans the blobs that it has not yet, with one call of git.
func (r *Reader) fetch(ctx context.Context, files []File, pattern *regexp.Regexp) error {
	wanted := map[string]bool{}
	for _, file := range files {
		for _, version := range append(slices.Clip(file.Was), file.Now) {
			if _, known := r.scanned[scanned{blob: version.Blob, pattern: pattern.String()}]; version.Blob != "" && !known {
				wanted[version.Blob] = true
			}
		}
	}
	return r.Repository.Blobs(ctx, slices.Collect(maps.Keys(wanted)), func(id string, content io.Reader) error {
		return r.scan(ctx, scanned{blob: id, pattern: pattern.String()}, content, pattern)
	})
}

func (r *Reader) scan(ctx context.Context, key scanned, content io.Reader, pattern *regexp.Regexp) error {
	lines, err := Scan(ctx, content, pattern)
	if err != nil {
		return err
	}
	if r.scanned == nil {
		r.scanned = map[scanned][]Line{}
	}
	r.scanned[key] = lines
	return nil
}

// Lines gives the matching lines of a version. A blob must have been fetched.
func (r *Reader) Lines(ctx context.Context, v Version, pattern *regexp.Regexp) ([]Line, error) {
	if kept, has := v.Kept[pattern.String()]; has {
		return kept, nil
	}
	if v.Text != nil {
		return Scan(ctx, strings.NewReader(*v.Text), pattern)
	}
	key := scanned{v.Blob, v.Disk, pattern.String()}
	if lines, known := r.scanned[key]; known || v.Disk == "" {
		return lines, nil
	}
	file, _, err := textfile.Open(v.Disk)
	if textfile.IsAbsent(err) || errors.Is(err, textfile.ErrNotRegular) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := r.scan(ctx, key, file, pattern); err != nil {
		return nil, &fs.PathError{Op: "read", Path: v.Disk, Err: err}
	}
	return r.scanned[key], nil
}
