package fleet

import (
	"testing"
	"time"
)

// `skillgate run` and `skillgate settle` set the switch themselves, to gather evidence.
func TestOnlyAUsersSwitchCountsAsGatesOff(t *testing.T) {
	team, m := newTeam(t), newMachine(t)
	for session, host := range map[string]string{"a": "claude", "b": "settle", "skillgate:run:c": "run"} {
		row := newRow(session, 1000)
		row.Host, row.Body = host, []byte(`{"records":[{"by":"SKILLGATE","stage":"disabled"}]}`)
		m.commit(row)
	}
	team.ship(m, 3)
	metrics, err := team.open(team.reader).Metrics(t.Context(), time.UnixMilli(1), time.UnixMilli(2000))
	check(t, err)
	if metrics.GatesOff != 1 {
		t.Errorf("%d decisions count as made with the gates off, want 1", metrics.GatesOff)
	}
}
