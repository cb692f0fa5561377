package store

import (
	"context"
	"database/sql"
	"os"

	sqlite3 "modernc.org/sqlite/lib"
)

// ProbeSQLite fails if another program holds the lock of the store in dir until about the context's deadline.
// Any other fault gives nil, since it shows at once when the store is used.
func ProbeSQLite(ctx context.Context, dir string) error {
	path, _ := prepareFile(dir)
	if info, _ := os.Stat(path); info == nil || info.Size() == 0 {
		return nil
	}
	db, err := sql.Open("sqlite", addressOf(path).String())
	if err != nil {
		return err
	}
	defer db.Close()
	err = whileBusy(ctx, func() error {
		_, err := db.ExecContext(context.WithoutCancel(ctx), `BEGIN IMMEDIATE; ROLLBACK`)
		return err
	})
	if sqliteCode(err) != sqlite3.SQLITE_BUSY {
		return nil
	}
	return (&sqliteBackend{path: path}).Explain(err)
}

// SessionsHolding gives this machine's sessions whose named document has a text, those that were active last first.
func (s *Store) SessionsHolding(ctx context.Context, name, text string) ([]Session, error) {
	return s.sessions(ctx, `WHERE machine = $1 AND EXISTS (
		SELECT 1 FROM evidence e WHERE e.session = sessions.session AND e.name = $2 AND e.body LIKE $3 ESCAPE '!')
		ORDER BY last_time DESC, session`, s.machine, name, "%"+likeEscaper.Replace(text)+"%")
}
