package cli

import "testing"

func TestTriedLineIsInTheUsersShell(t *testing.T) {
	words := []string{`C:\my tools\x.exe`, "it's", "-f"}
	for _, c := range []struct{ system, msystem, want string }{
		{"windows", "", `& 'C:\my tools\x.exe' 'it''s' -f`},
		{"windows", "MINGW64", `'C:\my tools\x.exe' "it's" -f`},
		{"linux", "", `'C:\my tools\x.exe' "it's" -f`},
	} {
		if got := lineOf(words, usualDialect(c.system, c.msystem)); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}
