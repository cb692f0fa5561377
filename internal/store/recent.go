package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"
)

// recentRows bounds what RecentProjects and RecentRules read.
const recentRows = 5000

// Pulse is a text that changes when a row is added. It is not just the last position, since on PostgreSQL a row can commit after a later one.
func (s *Store) Pulse(ctx context.Context) (pulse string, err error) {
	err = s.readOne(ctx, `SELECT CAST(coalesce(sum(position), 0) AS TEXT) FROM (SELECT position FROM ledger ORDER BY position DESC LIMIT $1) latest`,
		[]any{PageRows}, &pulse)
	return pulse, err
}

// RecentProjects lists the projects of the sessions that were active last, sorted.
func (s *Store) RecentProjects(ctx context.Context) ([]string, error) {
	projects, err := s.texts(ctx, `SELECT DISTINCT project FROM (SELECT project FROM sessions WHERE project <> '' ORDER BY last_time DESC, session DESC LIMIT $1) recent`)
	slices.Sort(projects)
	return projects, err
}

// RecentRules lists the rules of the latest findings, sorted.
func (s *Store) RecentRules(ctx context.Context) ([]string, error) {
	lists, err := s.texts(ctx, `SELECT DISTINCT rules FROM (SELECT rules FROM ledger WHERE `+hasFindings+` ORDER BY position DESC LIMIT $1) recent`)
	rules := strings.Fields(strings.Join(lists, " "))
	slices.Sort(rules)
	return slices.Compact(rules), err
}

func (s *Store) texts(ctx context.Context, query string) ([]string, error) {
	found := []string{}
	err := s.readEach(ctx, query, []any{recentRows}, func(rows *sql.Rows) error {
		found = append(found, "")
		return rows.Scan(&found[len(found)-1])
	})
	return found, err
}
