package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

// shippingReport says how far the ledger has reached the team's copy.
type shippingReport struct {
	Waiting     int64     `json:"waiting"`
	LastContact time.Time `json:"lastContact,omitzero"`
}

func (r *shippingReport) String() string {
	contact := "the copy has not been reached yet"
	if !r.LastContact.IsZero() {
		contact = "the copy was last reached " + r.LastContact.Format(time.RFC3339)
	}
	return fmt.Sprintf("%s waiting; %s", counted(r.Waiting, "row"), contact)
}

// checkShipping goes by what the last shipment noted, and makes no connection.
func (r *doctorReport) checkShipping(ctx context.Context, s *store.Store, outcome *core.Outcome) {
	isAutomatic := outcome.ShipSection() != nil
	if isAutomatic && !s.IsLocal() {
		r.problem(`Nothing is shipped, although a layer has "ship": SKILLGATE_STORE is set.`, "Unset SKILLGATE_STORE.")
		return
	}
	progress, err := ledger.ShippingOf(ctx, s)
	if err != nil || (progress == nil && !isAutomatic) {
		return // A store that fails is reported already.
	}
	if progress == nil {
		progress = &ledger.Shipping{}
	}
	waiting, _ := s.Backlog(ctx, progress.Cursor.Position)
	r.Shipping = &shippingReport{waiting.Rows, progress.Contact}
	const overdue = 7 * 24 * time.Hour
	switch {
	case progress.Problem != "":
		r.problem("The last shipment of the ledger failed: "+progress.Problem, "Remove that cause, and run `skillgate audit ship`.")
	case !isAutomatic && waiting.Rows > 0 && time.Since(time.UnixMilli(waiting.Oldest)) > overdue:
		r.problem("Rows have waited over a week to be shipped, and are kept until then.", "Run `skillgate audit ship --to URL`, or give up with `skillgate audit ship --forget`.")
	}
}
