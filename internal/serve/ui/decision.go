package ui

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"

	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/core/explain"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

type decisionPage struct {
	ledger.Line
	// Findings and Facts are as `explain` has them: with each rule's place in its policy, and in words.
	Findings   []explain.Finding `json:"findings"`
	Facts      []explain.Lookup  `json:"facts"`
	Understood []string          `json:"understood"`
	Context    string            `json:"context,omitempty"`
	Evidence   []*ledger.Ground  `json:"evidence"`
	Layers     []input.Layer     `json:"layers"`
	Hash       string            `json:"hash"`
	Input      json.RawMessage   `json:"input"`
}

func (a api) decision(ctx context.Context, query url.Values) (*decisionPage, error) {
	row, err := a.store.Row(ctx, query.Get("id"))
	if err != nil {
		return nil, err
	}
	if row == nil {
		return nil, fmt.Errorf("this decision %w", errNotFound)
	}
	r, err := ledger.Decode(row)
	if err != nil {
		return nil, err
	}
	explained, err := explain.Recorded(ctx, a.store, row.ID)
	if err != nil {
		return nil, err
	}
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		return nil, err
	}
	origins, err := bundle.Origins(ctx, &r.Input)
	if err != nil {
		return nil, err
	}
	grounds, err := ledger.Grounds(ctx, a.store, r, origins)
	return &decisionPage{
		Line: ledger.LineOf(row), Findings: explained.Findings, Facts: explained.Lookups, Understood: explained.Understood, Context: explained.Context,
		Evidence: grounds, Layers: append([]input.Layer{}, r.Input.Layers...), Hash: row.Hash, Input: r.RawInput(),
	}, err
}
