package core

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
)

type decodedCatalog struct {
	digest string
	skills []catalog.Skill
}

// catalog gives the session's skills, which the caller must not change.
func (d *decision) catalog(ctx context.Context) ([]catalog.Skill, error) {
	if d.session.Catalog == "" {
		return catalog.Scan(d.in.Host, d.in.Root, d.request.Environment.Variables), nil
	}
	if last := d.lastCatalog.Load(); last != nil && last.digest == d.session.Catalog {
		return last.skills, nil
	}
	listed := d.request.Event.Skills
	if listed == nil {
		encoded, err := d.store.Blob(ctx, d.session.Catalog)
		if err == nil {
			err = json.Unmarshal(encoded, &listed)
		}
		if err != nil {
			return nil, fmt.Errorf("the session's skill catalog cannot be read: %w", err)
		}
	}
	skills := make([]catalog.Skill, len(listed))
	for i, skill := range listed {
		skills[i] = catalog.Skill(skill)
	}
	d.lastCatalog.Store(&decodedCatalog{d.session.Catalog, skills})
	return skills, nil
}
