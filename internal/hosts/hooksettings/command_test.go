package hooksettings

import (
	"slices"
	"testing"
)

func TestCommandOnWindows(t *testing.T) {
	for path, want := range map[string]string{
		"C:/tools/skillgate-hook.exe":               `C:/tools/skillgate-hook.exe claude`,
		"C:/Program Files (x86)/skillgate-hook.exe": `C:/"Program Files (x86)"/skillgate-hook.exe claude`,
		"C:/Users/O'Neil/a $b/skillgate-hook.exe":   `C:/Users/"O'Neil"/'a $b'/skillgate-hook.exe claude`,
		"//host/my tools/skillgate-hook.exe":        `//host/"my tools"/skillgate-hook.exe claude`,
	} {
		got := Command([]string{path}, "claude")
		if got != want || !ours().MatchString(got) || FailsInPowerShell(got) || !slices.Equal(Words(got), []string{path, "claude"}) {
			t.Errorf("%s: %s, read as %q", path, got, Words(got))
		}
	}
}

func TestQuotedPathIsOursAndFailsInPowerShell(t *testing.T) {
	for command, fails := range map[string]bool{
		`'C:/my tools/skillgate-hook.exe' claude`: true, `"C:\my tools\skillgate.exe" hook codex`: true,
		`& 'C:/my tools/skillgate-hook.exe' claude`: false, `'/my tools/skillgate-hook' claude`: false,
	} {
		if !ours().MatchString(command) || FailsInPowerShell(command) != fails {
			t.Errorf("%s: it should be ours, and failing should be %v", command, fails)
		}
	}
}
