package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// Receipt is the record of one run of a managed action. One of the first release lacks the checks, rulings, commit and version.
type Receipt struct {
	// ID, Session, Hash and Position are those of its ledger row.
	Position int64  `json:"-"`
	ID       string `json:"id"`
	Session  string `json:"session"`
	Hash     string `json:"hash"`

	Action    ReceiptAction   `json:"action"`
	Started   time.Time       `json:"started"`
	Ended     time.Time       `json:"ended"`
	Sources   []ReceiptFile   `json:"sources"`
	Artifacts []ReceiptFile   `json:"artifacts"`
	Checks    []ReceiptCheck  `json:"checks,omitempty"`
	Rulings   []ReceiptRuling `json:"rulings,omitempty"`
	Commit    string          `json:"commit,omitempty"`
	Version   string          `json:"skillgateVersion,omitempty"`
	// Vouched says that nobody saw the run end: the user said that it had succeeded.
	Vouched  bool `json:"vouched,omitempty"`
	Complete bool `json:"receiptComplete"`
}

// ReceiptAction says which action ran.
type ReceiptAction struct {
	ID         string `json:"id,omitempty"`
	Command    string `json:"command"`
	Key        string `json:"key,omitempty"`
	Hypothesis string `json:"hypothesis,omitempty"`
}

// ReceiptFile is a file, a folder or a glob that a run read or wrote.
type ReceiptFile struct {
	Path    string          `json:"path"`
	Role    string          `json:"role,omitempty"`
	From    string          `json:"from,omitempty"`
	SHA256  string          `json:"sha256"`
	Bytes   int64           `json:"bytes"`
	Version json.RawMessage `json:"version,omitempty"`
	// Files counts the members of a folder or glob. SHA256 then names their listing, a blob whose paths start at Base.
	Files int    `json:"files,omitempty"`
	Base  string `json:"base,omitempty"`
}

// ReceiptCheck is a check that had passed before the run.
type ReceiptCheck struct {
	Command        string    `json:"command"`
	OutputIncludes string    `json:"outputIncludes"`
	PassedAt       time.Time `json:"passedAt"`
}

// ReceiptRuling is a decision of the user's that the run followed.
type ReceiptRuling struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	Quote  string `json:"quote"`
}

// LatestReceiptAt is where the gate keeps an action's latest complete receipt at hand.
func LatestReceiptAt(project, key string) store.Address {
	return store.Address{Name: store.AcrossHosts + "receipt/" + key + "/" + project}
}

// CompleteReceipts gives those in the rows that a filter selects, oldest first. A row that does not match its hash is an error.
func CompleteReceipts(ctx context.Context, s *store.Store, f store.Filter) (complete []*Receipt, err error) {
	f.Receipts = true
	err = s.Walk(ctx, f, func(row *store.Row) error {
		if row.Hash != row.ComputeHash() {
			return fmt.Errorf("the receipt %s does not match its hash; run `skillgate audit verify`", row.ID)
		}
		receipts, err := receiptsIn(ctx, s, row)
		complete = append(complete, slices.DeleteFunc(receipts, func(receipt *Receipt) bool { return !receipt.Complete })...)
		return err
	})
	return complete, err
}

// receiptsIn gives the receipts of actions in a row, without those of checks.
func receiptsIn(ctx context.Context, s *store.Store, row *store.Row) (receipts []*Receipt, err error) {
	recorded, err := Decode(row)
	if err != nil {
		return nil, err
	}
	for _, encoded := range recorded.Entry.Records {
		var record struct {
			Receipt
			Stage  string
			WallMs int64
		}
		if json.Unmarshal(encoded, &record) != nil || record.Stage != "compliance-result" || (len(record.Artifacts) == 0 && record.Action.Command == "") {
			continue
		}
		receipt := &record.Receipt
		receipt.ID, receipt.Session, receipt.Hash, receipt.Position = row.ID, row.Session, row.Hash, row.Position
		receipt.Ended = time.UnixMilli(row.Time).UTC()
		receipt.Started = time.UnixMilli(row.Time - record.WallMs).UTC()
		if receipt.Action.Command == "" {
			receipt.Action.Command, err = commandOf(ctx, s, recorded)
		}
		if err != nil {
			return nil, err
		}
		receipts = append(receipts, receipt)
	}
	return receipts, nil
}

// commandOf looks for the call of a result that does not repeat its command.
func commandOf(ctx context.Context, s *store.Store, result *Recorded) (string, error) {
	if result.Input.Tool.Command != "" {
		return result.Input.Tool.Command, nil
	}
	call := store.Filter{Session: result.Row.Session, Before: result.Row.Seq, Event: string(event.ToolBefore), Mentions: result.Input.Tool.Digest}
	rows, err := s.Newest(ctx, call, 1)
	if len(rows) == 0 {
		return "", err
	}
	return LineOf(&rows[0]).Subject, nil
}
