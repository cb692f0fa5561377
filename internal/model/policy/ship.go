package policy

import (
	"cmp"
	"regexp"
	"time"
)

// Ship is the policy's "ship" section. It counts only in the system layer or the user's.
type Ship struct {
	// To is the postgres:// URL of the team's copy of the ledger.
	To    string   `json:"to"`
	Every Duration `json:"every,omitempty"`
}

const (
	// UsualShipPause is the Pause of a section that sets none.
	UsualShipPause    = 10 * time.Second
	shortestShipPause = 100 * time.Millisecond
	longestShipPause  = 24 * time.Hour
)

// Pause is how long the resident engine waits between two looks for new rows.
func (s *Ship) Pause() time.Duration {
	return min(longestShipPause, max(shortestShipPause, cmp.Or(time.Duration(s.Every)*time.Millisecond, UsualShipPause)))
}

// refuseShipPassword keeps a layer with a password from loading, since every layer that loads is stored in the ledger.
// It goes by the section's text, and gives an error of the whole file, because version 1 would only skip a section at fault.
func (r *reader) refuseShipPassword() {
	section := r.tree.Find("/ship")
	if section == nil || !regexp.MustCompile(`(?i):(\\?/){2}[^"/]*:[^"]*@|password\W?\s*[=:]`).Match(section.Pack()) {
		return
	}
	r.errorf("", `"ship" holds a password, and a policy is kept in the ledger and shown to its readers; `+
		`put the password into ~/.pgpass, or into a file of that form and end the URL with ?passfile=FILE`)
	r.problems[len(r.problems)-1].Line = r.lineAt(section.StartOffset)
}
