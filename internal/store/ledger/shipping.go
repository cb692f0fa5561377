package ledger

import (
	"context"
	"encoding/json"
	"time"

	"github.com/skillgate-dev/skillgate/internal/store"
)

// Shipping is how far a store's rows have reached the team's copy. While a store has one, no prune removes a row that is still to go.
// It is kept in the store, so that it goes back with a restore.
type Shipping struct {
	// Cursor marks the last row that has arrived.
	Cursor Cursor `json:"cursor"`
	// Contact is when the copy last took a batch, and Problem why it has not since.
	Contact time.Time `json:"contact,omitzero"`
	Problem string    `json:"problem,omitempty"`
}

var shippingAt = store.Address{Name: "engine/shipping"}

// ShippingOf gives nil for a store that is not shipped. A cursor that has lost its row is set back to the start.
func ShippingOf(ctx context.Context, s *store.Store) (*Shipping, error) {
	body, err := s.Document(ctx, shippingAt)
	if err != nil || body == nil {
		return nil, err
	}
	progress := &Shipping{}
	_ = json.Unmarshal(body, progress) // Starting over costs only time.
	holds, err := progress.Cursor.holds(ctx, s)
	if !holds || progress.Cursor.Hash == "" {
		progress.Cursor = Cursor{}
	}
	return progress, err
}

// StartShipping is ShippingOf for a store that is to be shipped from now on, if it is not yet.
func StartShipping(ctx context.Context, s *store.Store) (*Shipping, error) {
	progress, err := ShippingOf(ctx, s)
	if err != nil || progress != nil {
		return progress, err
	}
	progress = &Shipping{}
	return progress, progress.Save(ctx, s)
}

// StopShipping lets retention remove rows again, whether or not they were shipped.
func StopShipping(ctx context.Context, s *store.Store) error { return s.Remove(ctx, shippingAt) }

// Save keeps the progress in its store.
func (p *Shipping) Save(ctx context.Context, s *store.Store) error {
	body, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return s.Put(ctx, shippingAt, body)
}

// spareUnshipped moves the cutoff back to the oldest row that is still to be shipped.
func (p *Pruned) spareUnshipped(ctx context.Context, s *store.Store) error {
	progress, err := ShippingOf(ctx, s)
	if err != nil || progress == nil {
		return err
	}
	waiting, err := s.Backlog(ctx, progress.Cursor.Position)
	if waiting.Rows > 0 && waiting.Oldest < p.Before {
		p.Before, p.Unshipped = waiting.Oldest, waiting.Rows
	}
	return err
}
