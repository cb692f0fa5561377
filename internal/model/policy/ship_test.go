package policy

import (
	"fmt"
	"strings"
	"testing"
)

func TestAShipSectionWithAPasswordDoesNotLoad(t *testing.T) {
	for section, loads := range map[string]bool{
		`{"to": "postgres://ann@db:5432/gate?passfile=/etc/skillgate/pgpass"}`: true,
		`{"to": "postgres://ann%40corp@[::1]:5432/gate", "every": "1m"}`:       true,
		`{"to": "postgres://ann:SECRET@db/gate"}`:                              false,
		`{"to": "postgres:\/\/ann:SE/CRET@db/gate"}`:                           false,
		`{"to": "postgres://ann@corp:SECRET@db/gate"}`:                         false,
		`{"to": "postgres://ann@db/gate?sslpassword=SECRET"}`:                  false,
		`{"to": "postgres://ann@db/gate", "password": "SECRET"}`:               false,
		`"host=db password=SECRET"`:                                            false,
	} {
		for _, version := range []int{firstVersion, latestVersion} {
			parsed, problems := Parse(fmt.Appendf(nil, `{"version": %d, "ship": %s}`, version, section), "policy.json", "")
			if (parsed != nil) != loads || (problems == nil) != loads || strings.Contains(fmt.Sprint(problems), "CRET") {
				t.Errorf("version %d, %s: %v", version, section, problems)
			}
		}
	}
}
