package store

import (
	"context"
	"database/sql"
)

// Each calls scan for every row of a query.
func Each(ctx context.Context, q Querier, query string, args []any, scan func(*sql.Rows) error) error {
	return each(ctx, q, query, args, scan)
}

// One scans the row of a query that has at most one, and reports whether there was one.
func One(ctx context.Context, q Querier, query string, args []any, into ...any) (found bool, err error) {
	return one(ctx, q, query, args, into...)
}
