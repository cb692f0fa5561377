package pg

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/skillgate-dev/skillgate/internal/store"
)

var errSilent = errors.New("the database did not answer in time")

// PostgreSQL's error codes, and the prefixes of their classes.
const (
	deadlockDetected  = "40P01"
	nullNotAllowed    = "23502"
	undefinedTable    = "42P01"
	duplicateTable    = "42P07"
	noPrivilege       = "42501"
	noDatabase        = "3D000"
	notUnique         = "23505"
	noSchema          = "3F000"
	readOnly          = "25006"
	diskFull          = "53100"
	tooManyClients    = "53300"
	badAuthorization  = "28"
	serverInterrupted = "57P"
)

func sqlState(err error) string {
	if failure, is := errors.AsType[*pgconn.PgError](err); is {
		return failure.Code
	}
	return ""
}

// isUnlinkedRow reports that a ledger row was refused because its session's chain has moved on.
func isUnlinkedRow(err error) bool {
	failure, is := errors.AsType[*pgconn.PgError](err)
	return is && failure.Code == nullNotAllowed && failure.ColumnName == "previous"
}

// IsRace reports that a transaction failed because another wrote the same thing at the same time.
func IsRace(err error) bool { return sqlState(err) == notUnique || sqlState(err) == deadlockDetected }

func isFailedConnect(err error) bool {
	_, is := errors.AsType[*pgconn.ConnectError](err)
	return is
}

func isLostConnection(err error) bool {
	_, onNetwork := errors.AsType[*net.OpError](err)
	return !isFailedConnect(err) && (onNetwork || strings.HasPrefix(sqlState(err), serverInterrupted) ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed))
}

func (b *Backend) Explain(err error) error {
	wayOut := ""
	switch state := sqlState(err); {
	case strings.HasPrefix(state, badAuthorization):
		wayOut = "; check the user and the password in " + b.use.Setting + " or ~/.pgpass"
	case state == noDatabase:
		wayOut = "; create that database, or correct " + b.use.Setting
	case state == noPrivilege:
		wayOut = "; " + b.use.IfDenied
	case state == noSchema:
		wayOut = "; " + b.use.IfEmpty
	case strings.Contains(err.Error(), "unsupported startup parameter"):
		wayOut = "; the connection pooler does not pass that on: take it out of " + b.use.Setting + ", and set it with ALTER ROLE"
	case state == duplicateTable:
		wayOut = "; give skillgate a database or a schema of its own"
	case state == readOnly, errors.Is(err, store.ErrStandby):
		wayOut = "; point " + b.use.Setting + " at the primary server"
	case state == diskFull:
		wayOut = "; free space on the database's disk"
	case state == tooManyClients:
		wayOut = "; try again, and raise the server's max_connections"
	case isFailedConnect(err), isLostConnection(err), errors.Is(err, errSilent):
		wayOut = "; the database is away: " + b.use.IfAway
	}
	if isFailedConnect(err) {
		// The driver gives a line for each try, and a timeout of its own must not pass for the decision's.
		lines := strings.Split(err.Error(), "\n")
		err = errors.New(strings.Replace(strings.TrimSpace(lines[len(lines)-1]), context.DeadlineExceeded.Error(), "no answer", 1))
	}
	return fmt.Errorf("store %s: %w%s", b.location, err, wayOut)
}
