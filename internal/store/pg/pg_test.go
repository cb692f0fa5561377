package pg

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/skillgate-dev/skillgate/internal/dev/pgtest"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func TestMain(m *testing.M) {
	defer pgtest.StopShared()
	m.Run()
}

func TestMigrationsRunOnceAndWhole(t *testing.T) {
	address := pgtest.Shared(t).NewStore(t)
	migrate := func(all ...string) error {
		b, err := Connect(address, Shared)
		if err != nil {
			return err
		}
		return errors.Join(b.Migrate(t.Context(), all), b.Close())
	}
	const first, second = `CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1)`, `UPDATE t SET n = n + 1`
	if err := migrate(first); err != nil {
		t.Fatal(err)
	}
	if migrate(first, second, `not a statement`) == nil {
		t.Fatal("a broken migration passed")
	}
	var group errgroup.Group
	for range 8 {
		group.Go(func() error { return migrate(first, second) })
	}
	if err := errors.Join(group.Wait(), pgtest.Exec(address, `ALTER TABLE t ADD CHECK (n = 2)`)); err != nil {
		t.Fatal(err)
	}
	if err := migrate(first); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("an older release got %v", err)
	}
}

func TestCommitsThatWaitForEachOtherAreAConflict(t *testing.T) {
	b, err := Connect(pgtest.Shared(t).NewStore(t)+"&deadlock_timeout=20ms", Shared)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	held := [2]chan struct{}{make(chan struct{}), make(chan struct{})}
	var group errgroup.Group
	for i := range held {
		group.Go(func() error {
			return b.Write(t.Context(), false, func(q store.Querier) error {
				_, first := q.ExecContext(t.Context(), fmt.Sprintf(`SELECT pg_advisory_xact_lock(%d)`, i))
				close(held[i])
				<-held[1-i]
				_, second := q.ExecContext(t.Context(), `SELECT pg_advisory_xact_lock($1)`, 1-i)
				return errors.Join(first, second)
			})
		})
	}
	if err := group.Wait(); !errors.Is(err, store.ErrConflict) {
		t.Errorf("got %v", err)
	}
}

func TestAWriteWhoseErrorIsPassedOverDoesNotCommit(t *testing.T) {
	b, err := Connect(pgtest.Shared(t).NewStore(t), Shared)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	for _, divisor := range []int{0, 1} {
		err := b.Write(t.Context(), false, func(q store.Querier) error {
			result, _ := q.ExecContext(t.Context(), `SELECT 1 / $1`, divisor)
			if rows, _ := result.RowsAffected(); rows != int64(divisor) {
				t.Errorf("%d rows", rows)
			}
			return nil
		})
		if (err != nil) != (divisor == 0) {
			t.Errorf("dividing by %d gave %v", divisor, err)
		}
	}
}

func TestParseURL(t *testing.T) {
	for text, want := range map[string]string{
		" postgresql://ann:" + url.QueryEscape("p@/?#%") + "@db:6432/gate\n": "postgres://ann@db:6432/gate",
		"postgres://ann@[::1]:5432/gate?password=p":                          "postgres://ann@[::1]:5432/gate",
		"postgres://ann:p@one:5432,two:5433/gate":                            "postgres://ann@one:5432/gate",
		"postgres://ann:p@db/gate?sslmode=sometimes":                         "sslmode is invalid",
		"host=db password=p":                                                 errURL.Error(),
		"postgres://ann:12/34@db/gate":                                       errURL.Error(),
	} {
		if got := shown(text); !strings.Contains(got, want) {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

// shown is all that a user may see of a URL.
func shown(text string) string {
	config, err := parseURL(text)
	if err != nil {
		return err.Error()
	}
	return location(config)
}

func FuzzNoPartOfAPasswordIsShown(f *testing.F) {
	for _, middle := range []string{"", "@", "/", "?", "#", "%", "%zz", " ", ":", "\n", "[", "'", "\\", "é", ",", "@x/"} {
		f.Add(middle)
	}
	f.Fuzz(func(t *testing.T, middle string) {
		for _, rest := range []string{"@db/gate", "@db:port/gate", "@db/gate?sslmode=sometimes&sslpassword=SECRET"} {
			if got := shown("postgres://ann:SECRET" + middle + "SECRET" + rest); strings.Contains(got, "SECRET") {
				t.Error(got)
			}
		}
	})
}
