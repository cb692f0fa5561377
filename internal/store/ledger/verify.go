package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/skillgate-dev/skillgate/internal/store"
)

// The kinds of Fault.
const (
	Edited    = "edited"
	Removed   = "removed"
	Reordered = "reordered"
	Added     = "added"
	// Rewritten is a chain that holds together but is not the one in the checkpoint.
	Rewritten = "rewritten"
)

// Fault is a change to the ledger.
type Fault struct {
	Kind    string `json:"kind"`
	Session string `json:"session,omitempty"`
	Seq     int64  `json:"seq,omitempty"`
	// ID is that of the row, if it is still there, or the digest of a blob.
	ID     string `json:"id,omitempty"`
	Detail string `json:"detail"`

	// position places the fault among those of other sessions.
	position int64
}

func (f *Fault) Error() string {
	switch {
	case f.Session == "":
		return fmt.Sprintf("blob %s was %s: %s", f.ID, f.Kind, f.Detail)
	case f.ID == "":
		return fmt.Sprintf("row %d of session %s was %s: %s", f.Seq, f.Session, f.Kind, f.Detail)
	}
	return fmt.Sprintf("row %d of session %s (%s) was %s: %s", f.Seq, f.Session, f.ID, f.Kind, f.Detail)
}

func faultAt(row *store.Row, kind, detail string) *Fault {
	return &Fault{kind, row.Session, row.Seq, row.ID, detail, row.Position}
}

// Verdict is what Verify found.
type Verdict struct {
	Intact   bool  `json:"intact"`
	Rows     int64 `json:"rows"`
	Sessions int64 `json:"sessions"`
	// PrunedBefore is the time before which rows have been pruned, in milliseconds since 1970.
	PrunedBefore int64 `json:"prunedBefore,omitempty"`
	// Faults counts the chains and blobs at fault, and First is the earliest fault.
	Faults int    `json:"faults"`
	First  *Fault `json:"first,omitempty"`
	// Compared counts the checkpoint's sessions that were compared, and Expired those that retention has covered since.
	Compared int `json:"compared,omitempty"`
	Expired  int `json:"expired,omitempty"`
}

// note counts a fault, and gives back any other error.
func (v *Verdict) note(err error) error {
	fault, is := errors.AsType[*Fault](err)
	if !is {
		return err
	}
	v.Faults, v.Intact = v.Faults+1, false
	if v.First == nil || (fault.position != 0 && fault.position < v.First.position) {
		v.First = fault
	}
	return nil
}

// Verify checks every chain and every blob. Decisions may go on meanwhile.
func Verify(ctx context.Context, s *store.Store) (*Verdict, error) {
	v := &Verdict{Intact: true}
	var err error
	v.PrunedBefore, err = PrunedBefore(ctx, s)
	if err != nil {
		return nil, err
	}
	err = s.WalkSessions(ctx, func(head store.Session) error {
		rows, err := v.settledChain(ctx, s, head)
		v.Rows, v.Sessions = v.Rows+rows, v.Sessions+1
		return v.note(err)
	})
	if err != nil {
		return nil, err
	}
	stray, err := s.Stray(ctx)
	if err != nil {
		return nil, err
	}
	if stray != nil {
		_ = v.note(faultAt(stray, Added, "its session is not listed")) // A fault gives no error back.
	}
	return v, s.WalkBlobs(ctx, func(digest string, blob store.Blob) error {
		if store.Digest(blob.Content) == digest {
			return nil
		}
		return v.note(&Fault{Kind: Edited, ID: digest, Detail: "the stored " + blob.Kind + " does not match its digest"})
	})
}

// settledChain looks again at a chain at fault, since it may have been pruned while it was being read.
func (v *Verdict) settledChain(ctx context.Context, s *store.Store, head store.Session) (int64, error) {
	rows, err := verifyChain(ctx, s, head, v.PrunedBefore)
	if _, isFault := errors.AsType[*Fault](err); !isFault {
		return rows, err
	}
	now, err := s.Session(ctx, head.ID)
	if err != nil || now == nil {
		return 0, err
	}
	v.PrunedBefore, err = PrunedBefore(ctx, s)
	if err != nil {
		return 0, err
	}
	return verifyChain(ctx, s, *now, v.PrunedBefore)
}

func verifyChain(ctx context.Context, s *store.Store, head store.Session, prunedBefore int64) (rows int64, err error) {
	start, err := s.ChainStart(ctx, head.ID)
	if err != nil {
		return 0, err
	}
	last := store.Row{Session: head.ID, Seq: start - 1}
	var atHead *store.Row
	err = s.Walk(ctx, store.Filter{Session: head.ID, After: -1 << 62}, func(row *store.Row) error {
		if rows++; row.Hash != row.ComputeHash() {
			return explainMismatch(row)
		}
		switch {
		case row.Position < 1:
			return faultAt(row, Reordered, "it stands before the start of the ledger")
		case rows == 1 && row.Seq > 1 && (row.Time < prunedBefore || row.Seq == start):
		case row.Seq != last.Seq+1:
			return &Fault{Removed, head.ID, last.Seq + 1, "", fmt.Sprintf("the chain goes on at row %d", row.Seq), row.Position}
		case row.Previous != last.Hash && rows == 1:
			return faultAt(row, Edited, "it is the first, yet follows another")
		case row.Previous != last.Hash:
			return faultAt(&last, Edited, "its hash is not the one that the next row recorded")
		case row.Position < last.Position:
			return faultAt(&last, Reordered, "it stands after the row that follows it")
		}
		last = *row
		if row.Seq == head.Seq {
			atHead = row
		}
		return nil
	})
	switch {
	case err != nil:
		return rows, err
	case last.Seq < head.Seq:
		return rows, &Fault{Removed, head.ID, last.Seq + 1, "", fmt.Sprintf("the session had %d rows", head.Seq), last.Position}
	case atHead == nil || atHead.Hash != head.Hash:
		return rows, faultAt(&last, Edited, "the chain does not end in the hash that the session recorded")
	case last.Seq == head.Seq:
		return rows, nil
	}
	// The rows past the head were committed during the walk, unless the head still has not moved.
	if now, err := s.Session(ctx, head.ID); err != nil || now == nil || now.Seq >= last.Seq {
		return rows, err
	}
	return rows, faultAt(&last, Added, fmt.Sprintf("the session has %d rows", head.Seq))
}

// explainMismatch tells a row that was moved, and hashes rightly in a place nearby, from one that was edited.
func explainMismatch(row *store.Row) *Fault {
	const reach = 1000
	moved := *row
	for offset := int64(-reach); offset <= reach; offset++ {
		moved.Seq = row.Seq + offset
		if moved.Seq > 0 && moved.ComputeHash() == row.Hash {
			return faultAt(row, Reordered, fmt.Sprintf("it was written as row %d", moved.Seq))
		}
	}
	return faultAt(row, Edited, "its content does not match its hash")
}
