package lineage

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

// Receipt is what the gate keeps at hand of an action's latest complete receipt.
type Receipt struct {
	// Time is in milliseconds since 1970.
	Time int64 `json:"time"`
	// Inputs and Outputs give hashes by the policy.KeyOf a path.
	Inputs  map[string]string `json:"inputs"`
	Outputs map[string]string `json:"outputs"`
}

func (r *Receipt) time() int64 {
	if r == nil {
		return 0
	}
	return r.Time
}

func (r *Receipt) outputs() map[string]string {
	if r == nil {
		return nil
	}
	return r.Outputs
}

// receipt gives nil for an action without one.
func (w *Walker) receipt(ctx context.Context, action *policy.Action) (*Receipt, error) {
	if receipt, known := w.receipts[action.Key]; known {
		return receipt, nil
	}
	receipt, err := w.readReceipt(ctx, action)
	if w.receipts == nil {
		w.receipts = map[string]*Receipt{}
	}
	w.receipts[action.Key] = receipt
	return receipt, err
}

func (w *Walker) readReceipt(ctx context.Context, action *policy.Action) (*Receipt, error) {
	body, err := w.Store.Document(ctx, ledger.LatestReceiptAt(w.Root, action.Key))
	if err != nil {
		return nil, err
	}
	if body == nil {
		return w.releasedReceipt(ctx, action)
	}
	var document struct{ Receipt struct{ Last *Receipt } }
	if err := json.Unmarshal(body, &document); err != nil {
		return nil, fmt.Errorf("store %s: the receipt of `%s` is damaged: %w", w.Store.Location(), action.Command, err)
	}
	return document.Receipt.Last, nil
}

// releasedMark is only in a receipt of the first release, which kept none at hand. A later one names its action between these two keys.
const releasedMark = `"accepted":true,"artifacts":[{`

// releasedReceipt looks into the ledger only for an action that has left an output.
func (w *Walker) releasedReceipt(ctx context.Context, action *policy.Action) (*Receipt, error) {
	isThere := func(file policy.File) bool {
		return file.Role == policy.RoleOutput && paths.Exists(paths.Expand(w.Root, w.Home, file.Path))
	}
	if !slices.ContainsFunc(action.Files, isThere) {
		return nil, nil
	}
	if w.released == nil {
		found, err := ledger.CompleteReceipts(ctx, w.Store, store.Filter{Project: w.Root, Mentions: releasedMark})
		if err != nil {
			return nil, err
		}
		w.released = append([]*ledger.Receipt{}, found...)
	}
	for _, receipt := range slices.Backward(w.released) {
		if receipt.Action.Command == action.Command {
			return &Receipt{receipt.Ended.UnixMilli(), hashesOf(receipt.Sources), hashesOf(receipt.Artifacts)}, nil
		}
	}
	return nil, nil
}

func hashesOf(files []ledger.ReceiptFile) map[string]string {
	hashes := map[string]string{}
	for _, file := range files {
		hashes[policy.KeyOf(file.Path)] = file.SHA256
	}
	return hashes
}
