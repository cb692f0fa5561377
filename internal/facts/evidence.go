package facts

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// The bundle words these facts, in its package summary: only Rego knows what evidence means.
func init() {
	register(kind[input.Place, input.Document]{
		name: input.EvidenceKind, provide: fetchDocument, Traits: Traits{Replayable: true, ReadsEvidence: true}, open: openRead,
	})
}

func fetchDocument(ctx context.Context, s *Source, place input.Place) (input.Document, error) {
	document, err := s.Document(ctx, place)
	switch {
	case err != nil:
		return nil, fatal{err}
	case len(document) == 0:
		return nil, errMissing
	}
	return document, nil
}

func openRead(need json.RawMessage) (string, error) {
	fields, err := input.TextFields(need, "kind", "scope", "doc")
	if err != nil {
		return "", err
	}
	path, isRead := strings.CutPrefix(fields["doc"], "read/")
	if !isRead || fields["scope"] != string(input.ScopeAgent) {
		return "", errors.New("is not open to a project's Rego, which may only ask for the evidence of a read")
	}
	return path, nil
}
