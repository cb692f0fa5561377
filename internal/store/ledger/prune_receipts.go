package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/skillgate-dev/skillgate/internal/store"
)

// AllReceipts names every receipt of a project.
const AllReceipts = "all"

// PrunedReceipts counts what PruneReceipts did.
type PrunedReceipts struct {
	Pruned
	Receipts int `json:"receipts"`
	// Kept counts the named receipts that an earlier one of their session needs in order to verify, or that are too recent.
	Kept int `json:"kept"`
}

// PruneReceipts removes a project's receipts from before the cutoff that have one of the names as their id, command or output,
// with the old rows around them.
func PruneReceipts(ctx context.Context, s *store.Store, project string, names []string, cutoff int64, now time.Time) (PrunedReceipts, error) {
	done := PrunedReceipts{Pruned: Pruned{Before: cutoff}}
	if err := cmp.Or(CheckCutoff(cutoff, now), done.spareUnshipped(ctx, s)); err != nil {
		return done, err
	}
	cutoff = done.Before
	named, cutoffs, err := findNamed(ctx, s, project, names, cutoff)
	if err != nil {
		return done, err
	}
	if err := recordPrune(ctx, s, cutoff, now); err != nil {
		return done, err
	}
	for _, session := range slices.Sorted(maps.Keys(cutoffs)) {
		rows, gone, err := s.TrimReceipts(ctx, session, cutoffs[session])
		if err != nil {
			return done, err
		}
		done.Rows += rows
		if gone {
			done.Sessions++
		}
	}
	for _, receipt := range named {
		if err := done.forget(ctx, s, project, receipt); err != nil {
			return done, err
		}
	}
	done.Blobs, err = s.SweepBlobs(ctx)
	return done, err
}

// findNamed also gives, for each session with a named receipt, the time from which its rows must stay.
func findNamed(ctx context.Context, s *store.Store, project string, names []string, cutoff int64) (named []*Receipt, cutoffs map[string]int64, err error) {
	needed, found := map[string]int64{}, map[string]bool{}
	err = s.Walk(ctx, store.Filter{Project: project, Receipts: true}, func(row *store.Row) error {
		receipts, err := receiptsIn(ctx, s, row)
		for _, receipt := range receipts {
			own := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !receipt.hasName(name) })
			for _, name := range own {
				found[name] = true
			}
			if len(own) > 0 {
				named = append(named, receipt)
			}
			if len(own) == 0 || row.Time >= cutoff {
				needed[row.Session] = min(cmp.Or(needed[row.Session], cutoff), receipt.Started.UnixMilli())
			}
		}
		return err
	})
	if i := slices.IndexFunc(names, func(name string) bool { return !found[name] }); i >= 0 && err == nil {
		err = fmt.Errorf("no receipt in %s has the id, the command or the output %q", project, names[i])
	}
	cutoffs = map[string]int64{}
	for _, receipt := range named {
		if receipt.Ended.UnixMilli() < cutoff {
			cutoffs[receipt.Session] = cmp.Or(needed[receipt.Session], cutoff)
		}
	}
	return named, cutoffs, err
}

func (r *Receipt) hasName(name string) bool {
	isOutput := slices.ContainsFunc(r.Artifacts, func(file ReceiptFile) bool { return path.Clean(file.Path) == path.Clean(name) })
	return name != "" && (isOutput || slices.Contains([]string{AllReceipts, r.ID, r.Action.ID, r.Action.Command}, name))
}

// forget takes from the gate a receipt whose row has gone.
func (p *PrunedReceipts) forget(ctx context.Context, s *store.Store, project string, receipt *Receipt) error {
	row, err := s.Row(ctx, receipt.ID)
	if err != nil || row != nil {
		p.Kept++
		return err
	}
	p.Receipts++
	at := LatestReceiptAt(project, receipt.Action.Key)
	body, err := s.Document(ctx, at)
	var latest struct {
		Receipt struct{ Last struct{ Time int64 } }
	}
	if err != nil || json.Unmarshal(body, &latest) != nil || latest.Receipt.Last.Time != receipt.Ended.UnixMilli() {
		return err
	}
	return s.Remove(ctx, at)
}
