// Package provenance finds the receipts behind a file, and writes them as text or as an RO-Crate.
package provenance

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

// Chain is how a file came to be.
type Chain struct {
	File string `json:"file"`
	// Receipts are in the order in which the runs ended. The last one wrote File.
	Receipts []*ledger.Receipt `json:"receipts"`
	// Changed are the files of these that are no longer as recorded, with the recorded hashes.
	Changed []Version `json:"changed"`
	// Unexplained are files that came from a step whose receipt is no longer in the ledger.
	Unexplained []Version `json:"unexplained,omitempty"`

	project Project
	target  Version
	// members holds the content of each folder or glob.
	members map[Version][]Version
}

// Version is one content of a path. The path is from the project's root if it lies in it.
type Version struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// Project is where to look.
type Project struct {
	Store      *store.Store
	Hasher     *hashing.Hasher
	Root, Home string
}

func (p Project) absolute(name string) string { return paths.Expand(p.Root, p.Home, name) }

func (p Project) short(name string) string {
	if rel, inside := paths.Rel(p.Root, p.absolute(name)); inside {
		return rel
	}
	return p.absolute(name)
}

func (c *Chain) version(file ledger.ReceiptFile) Version {
	return Version{c.project.short(file.Path), file.SHA256}
}

// Of finds the chain behind a file or folder: from the latest run that wrote what it holds now, or else from the latest that wrote it at all.
func (p Project) Of(ctx context.Context, name string) (*Chain, error) {
	receipts, err := ledger.CompleteReceipts(ctx, p.Store, store.Filter{Project: p.Root})
	if err != nil {
		return nil, err
	}
	c := &Chain{File: p.short(name), Changed: []Version{}, project: p, members: map[Version][]Version{}}
	writers, err := c.index(ctx, receipts)
	if err != nil {
		return nil, err
	}
	now, _, _ := p.Hasher.Path(ctx, p.Root, p.Home, c.File, nil) // A file that is gone still has a history.
	last := c.findTarget(writers, now)
	if last == nil {
		return nil, fmt.Errorf("no complete receipt in this project has %s as an output; `skillgate actions` shows what has run", c.File)
	}
	behind := map[*ledger.Receipt]bool{}
	if err := c.follow(ctx, last, writers, behind); err != nil {
		return nil, err
	}
	c.Receipts = slices.DeleteFunc(receipts, func(receipt *ledger.Receipt) bool { return !behind[receipt] })
	c.compare(ctx, p.Hasher)
	return c, ctx.Err()
}

// index gives the receipts that wrote each version, oldest first.
func (c *Chain) index(ctx context.Context, receipts []*ledger.Receipt) (map[Version][]*ledger.Receipt, error) {
	writers := map[Version][]*ledger.Receipt{}
	for _, receipt := range receipts {
		for _, file := range receipt.Artifacts {
			versions, err := c.withMembers(ctx, file)
			if err != nil {
				return nil, err
			}
			for _, version := range versions {
				writers[version] = append(writers[version], receipt)
			}
		}
	}
	return writers, nil
}

// withMembers gives a file's version, and for a folder or a glob then those of its files.
func (c *Chain) withMembers(ctx context.Context, file ledger.ReceiptFile) ([]Version, error) {
	own := c.version(file)
	if file.Files > 0 && c.members[own] == nil {
		listing, err := c.project.Store.Blob(ctx, file.SHA256)
		if err != nil {
			return nil, err
		}
		if store.Digest(listing) != file.SHA256 {
			return nil, fmt.Errorf("the stored list of the files in %s is missing or was edited; run `skillgate audit verify`", file.Path)
		}
		for _, member := range hashing.ReadListing(listing) {
			name := paths.Expand(c.project.absolute(file.Base), c.project.Home, member.Path)
			c.members[own] = append(c.members[own], Version{c.project.short(name), member.SHA256})
		}
	}
	return append([]Version{own}, c.members[own]...), nil
}

func (c *Chain) findTarget(writers map[Version][]*ledger.Receipt, now string) (last *ledger.Receipt) {
	c.target = Version{c.File, now}
	if found := writers[c.target]; found != nil {
		return found[len(found)-1]
	}
	for version, found := range writers {
		if latest := found[len(found)-1]; version.Path == c.File && (last == nil || latest.Position > last.Position) {
			c.target, last = version, latest
		}
	}
	return last
}

// follow goes by content, so it also finds a step whose output was pinned by hand for the next.
func (c *Chain) follow(ctx context.Context, receipt *ledger.Receipt, writers map[Version][]*ledger.Receipt, behind map[*ledger.Receipt]bool) error {
	if behind[receipt] {
		return nil
	}
	behind[receipt] = true
	for _, file := range receipt.Sources {
		versions, err := c.withMembers(ctx, file)
		if err != nil {
			return err
		}
		for _, version := range versions {
			writer := lastBefore(writers[version], receipt)
			if writer != nil {
				err = errors.Join(err, c.follow(ctx, writer, writers, behind))
			} else if file.From != "" && c.members[version] == nil {
				c.Unexplained = append(c.Unexplained, version)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lastBefore goes by the order of the ledger, since the clocks of two nodes may differ.
func lastBefore(writers []*ledger.Receipt, reader *ledger.Receipt) *ledger.Receipt {
	for _, writer := range slices.Backward(writers) {
		if writer.Position < reader.Position {
			return writer
		}
	}
	return nil
}

// files gives the single files that a version stands for.
func (c *Chain) files(version Version) (files []Version) {
	if c.members[version] == nil {
		return []Version{version}
	}
	for _, member := range c.members[version] {
		if member != version {
			files = append(files, c.files(member)...)
		}
	}
	return files
}

func (c *Chain) compare(ctx context.Context, hasher *hashing.Hasher) {
	seen := map[Version]bool{}
	for _, receipt := range c.Receipts {
		for _, file := range slices.Concat(receipt.Sources, rulingFiles(receipt), receipt.Artifacts) {
			for _, version := range c.files(c.version(file)) {
				if seen[version] {
					continue
				}
				seen[version] = true
				now, err := hasher.File(ctx, paths.Real(c.project.absolute(version.Path)), nil)
				if err != nil || now.SHA256 != version.SHA256 {
					c.Changed = append(c.Changed, version)
				}
			}
		}
	}
}

func rulingFiles(receipt *ledger.Receipt) (files []ledger.ReceiptFile) {
	for _, ruling := range receipt.Rulings {
		files = append(files, ledger.ReceiptFile{Path: ruling.Path, SHA256: ruling.SHA256})
	}
	return files
}
