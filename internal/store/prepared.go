package store

import (
	"context"
	"database/sql"
	"errors"
)

// preparedConn is one connection that keeps each statement prepared. Its user holds it through acquire.
type preparedConn struct {
	conn       *sql.Conn
	turn       chan struct{}
	statements map[string]*sql.Stmt
}

func newPreparedConn(conn *sql.Conn) *preparedConn {
	return &preparedConn{conn: conn, turn: make(chan struct{}, 1), statements: map[string]*sql.Stmt{}}
}

func (c *preparedConn) acquire(ctx context.Context) (release func(), err error) {
	select {
	case c.turn <- struct{}{}:
		return func() { <-c.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Statements run without the caller's context: an interrupted one would spoil the only connection,
// and watching a context costs a goroutine per statement.
func (c *preparedConn) prepared(query string) (*sql.Stmt, error) {
	if statement := c.statements[query]; statement != nil {
		return statement, nil
	}
	statement, err := c.conn.PrepareContext(context.Background(), query)
	if err == nil {
		c.statements[query] = statement
	}
	return statement, err
}

func (c *preparedConn) ExecContext(_ context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := c.prepared(query)
	if err != nil {
		return nil, err
	}
	return statement.Exec(args...)
}

func (c *preparedConn) QueryContext(_ context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := c.prepared(query)
	if err != nil {
		return nil, err
	}
	return statement.Query(args...)
}

func (c *preparedConn) close() (err error) {
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	for _, statement := range c.statements {
		err = errors.Join(err, statement.Close())
	}
	clear(c.statements)
	return errors.Join(err, c.conn.Close())
}
