// Package fleet keeps a copy of many machines' ledgers in one PostgreSQL database.
// Each machine decides on its own store, and ships its rows afterwards, so no decision depends on the copy.
package fleet

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/pg"
)

var (
	//go:embed tables.sql
	tables string
	//go:embed functions.sql
	functions string
)

// use is that of the copy by someone who gave its URL in setting.
func use(setting, ifDenied string) pg.Use {
	return pg.Use{
		Ledger: "skillgate_copy.rows", Setting: setting, IfDenied: ifDenied,
		IfAway: "try again once it is back", IfEmpty: "an administrator has to run `skillgate audit setup` on this database",
	}
}

// Roles are those that may use the copy.
type Roles struct {
	// Senders may only add rows, and Readers only read them.
	Senders []string `json:"senders"`
	Readers []string `json:"readers"`
}

// The name of a role goes into SQL text, so it may hold no quote and no dollar sign.
const roleName = `^[\w.@-]{1,63}$`

// SetUpScript gives the SQL that makes a copy or brings one up to date. It may run any number of times.
func SetUpScript(roles Roles) (string, error) {
	var script strings.Builder
	script.WriteString(tables + "\n" + functions)
	for _, role := range slices.Concat(roles.Senders, roles.Readers) {
		if !regexp.MustCompile(roleName).MatchString(role) {
			return "", fmt.Errorf("%q cannot name a role; use up to 63 letters, digits and the signs _ . @ -", role)
		}
		right := "SELECT ON ALL TABLES"
		if slices.Contains(roles.Senders, role) {
			right = "EXECUTE ON ALL FUNCTIONS"
			if slices.Contains(roles.Readers, role) {
				return "", fmt.Errorf("as both sender and reader, %s would let every machine read every row; name two roles", role)
			}
		}
		fmt.Fprintf(&script, `
DO $$ BEGIN
	IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = '%[1]s') THEN
		CREATE ROLE "%[1]s" LOGIN;
	END IF;
END $$;
GRANT USAGE ON SCHEMA skillgate_copy TO "%[1]s";
GRANT %[2]s IN SCHEMA skillgate_copy TO "%[1]s";
`, role, right)
	}
	return script.String(), nil
}

// SetUp runs the SetUpScript in one transaction.
func SetUp(ctx context.Context, url string, roles Roles) error {
	script, err := SetUpScript(roles)
	if err != nil {
		return err
	}
	b, err := pg.Connect(url, use("--copy", "connect as the database's owner, with the right to create roles unless they exist"))
	if err != nil {
		return err
	}
	err = b.Write(ctx, true, func(q store.Querier) error {
		_, err := q.ExecContext(ctx, script)
		return err
	})
	if err != nil {
		err = b.Explain(err)
	}
	return errors.Join(err, b.Close())
}
