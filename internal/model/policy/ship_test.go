package policy

import (
	"fmt"
	"strings"
	"testing"
	"time"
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

// The pause is doubled after failures, which must not overflow.
func TestTheShipPauseIsBounded(t *testing.T) {
	for every, want := range map[time.Duration]time.Duration{
		0: UsualShipPause, time.Millisecond: shortestShipPause, time.Minute: time.Minute, 500_000 * time.Hour: longestShipPause,
	} {
		if got := (&Ship{Every: Duration(every.Milliseconds())}).Pause(); got != want {
			t.Errorf("every %v gives %v, want %v", every, got, want)
		}
	}
}
