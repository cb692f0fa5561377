package acceptance

import (
	"fmt"
	"os"
	"runtime"
	"strings"
)

// leaveOut marks, on Windows, the checks that a list names. The list says how.
func leaveOut(checks []Check, list string) error {
	rows, err := os.ReadFile(list)
	if os.IsNotExist(err) {
		return nil
	}
	if err != nil {
		return err
	}
	why := ""
	for row := range strings.Lines(string(rows)) {
		row = strings.TrimSpace(row)
		if reason, isReason := strings.CutPrefix(row, "why: "); isReason {
			why = reason
			continue
		}
		if row == "" || row[0] == '#' {
			continue
		}
		if !mark(checks, row, why) || why == "" {
			return fmt.Errorf("%s: %q needs a case of that name, and a reason above it", list, row)
		}
	}
	return nil
}

func mark(checks []Check, row, why string) (found bool) {
	name, command, isOne := strings.Cut(row, " | ")
	for i, check := range checks {
		own := check.Name[:strings.LastIndexByte(check.Name, '/')]
		if row == "with: worktree" && check.Case.Worktree != "" {
			own = row
		}
		if own != name || (isOne && check.label() != command) {
			continue
		}
		found = true
		if runtime.GOOS == "windows" {
			checks[i].LeftOut = why
		}
	}
	return found
}

// label is the first line of the check's command, or "steps". Unlike its number, it stays when others are added.
func (c Check) label() string {
	if strings.HasSuffix(c.Name, "/steps") {
		return "steps"
	}
	line, _, _ := strings.Cut(strings.TrimSpace(c.Steps[len(c.Steps)-1].Shell), "\n")
	return line
}
