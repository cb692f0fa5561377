package facts

import (
	"context"

	"github.com/skillgate-dev/skillgate/internal/model/input"
)

const evidenceKind = "evidence"

func init() {
	register(evidenceKind, func(ctx context.Context, s *Source, place input.Place) (input.Document, error) {
		document, err := s.Document(ctx, place)
		switch {
		case err != nil:
			return nil, fatal{err}
		case len(document) == 0:
			return nil, errMissing
		}
		return document, nil
	})
}
