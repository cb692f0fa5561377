package edits_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/shell/edits"
)

const sample = "let a: number = f(1);\n\tb.c = a+b | $x\r\nnaïve a/b [z]\n\nlast a"

var (
	basicScripts = []string{
		`s/a/b/`, `s/a/b/g;s/b/c/`, `s/A/&&/gI`, `s|a/b|\||`, `s/a\/b/\&/`, `s/f(1)/$1/`, `s/\(a\): \([a-z]\+\)/\2\n\1/`, `s/a+b | $x/y/`, `s/^\s*//`, `s/$/;/`,
		`s/[[:space:]]\{1,\}/_/g`, `s/[][]//g`, `s/\ba\b/x/g`, `1s/x*/-/g`, `s/a\|a:/x/`, `s/na.*e/x/`, `2d`, `$d`, `/b\.c/,/^$/d`, `2,3s/a/x/`, `3,1d`, `/^$/d`,
		`1i top`, `$a end`, "/let/a\\\n  next", `2c\  other`,
	}
	extendedScripts = []string{`s/(a|b)+/<\1>/g`, `s/f\(1\)/g/`, `s/a{1}:? /x/`, `s/\$x/y/`}
	perlScripts     = []string{`s/a/b/`, `s/(\w+): (\w+)/$2 $1/; s/b/[$&]/g;`, `s/\n//`, `s/;$/,/`, `s#a/b#\$\@#`, `s/A.*?b/x/i`, `s/^\s+//`}
	unknownScripts  = []string{`y/a/b/`, `s/a/b/2`, `s/a/b/w x`, `s/a/\U&/`, `s/\(a\)\1/b/`, `s/a/b`, `s//b/`, `/a/{s/a/b/}`, `/a/!d`, `s/\<a/b/`, `0,/a/d`, `s/a/b/e`}
)

// sameAsReal compares with what GNU sed or Perl prints.
func sameAsReal(t *testing.T, script edits.Script, isPlain bool, program string, arguments ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Stdin = strings.NewReader(sample)
	want, err := command.Output()
	if err != nil {
		t.Fatal(arguments, err)
	}
	got, isSure := script.Apply(sample)
	if !isPlain || !isSure || got != string(want) {
		t.Errorf("%q: got %q (%v, %v), want %q", arguments, got, isPlain, isSure, want)
	}
}

func TestSedScriptsGiveWhatSedGives(t *testing.T) {
	version, _ := exec.CommandContext(t.Context(), "sed", "--version").Output()
	if !strings.Contains(string(version), "GNU") {
		t.Skip("GNU sed is not installed")
	}
	t.Setenv("LC_ALL", "C.UTF-8")
	for _, source := range basicScripts {
		script, isPlain := edits.ReadSed(source, false)
		sameAsReal(t, script, isPlain, "sed", source)
	}
	for _, source := range extendedScripts {
		script, isPlain := edits.ReadSed(source, true)
		sameAsReal(t, script, isPlain, "sed", "-E", source)
	}
}

func TestPerlScriptsGiveWhatPerlGives(t *testing.T) {
	if _, err := exec.LookPath("perl"); err != nil {
		t.Skip("Perl is not installed")
	}
	for _, source := range perlScripts {
		script, isPlain := edits.ReadPerl(source, false)
		sameAsReal(t, script, isPlain, "perl", "-pe", source)
	}
	script, isPlain := edits.ReadPerl(`s/;\n\s*b/ B/; s/^last/x/m`, true)
	sameAsReal(t, script, isPlain, "perl", "-0777", "-pe", `s/;\n\s*b/ B/; s/^last/x/m`)
}

func TestOtherScriptsAreNotGuessedAt(t *testing.T) {
	for _, source := range unknownScripts {
		if _, isPlain := edits.ReadSed(source, false); isPlain {
			t.Errorf("sed: %s is taken for plain", source)
		}
	}
	for _, source := range []string{`s/a/$x/`, `s/$x/a/`, `s/a/b/e`, `s/a/b/ if /c/`, `s/a(?=b)/c/`, `s/x*/-/g`, `print`, `s/a/@b/`} {
		if _, isPlain := edits.ReadPerl(source, false); isPlain {
			t.Errorf("perl: %s is taken for plain", source)
		}
	}
}

const twoHunks = "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n-a\n+A\n b\n@@ -5 +5,2 @@\n e\n+f\n"

func TestPatchesApply(t *testing.T) {
	for _, c := range []struct {
		patch, before, after string
		isReversed           bool
	}{
		{twoHunks, "a\nb\nc\nd\ne\n", "A\nb\nc\nd\ne\nf\n", false},
		{twoHunks, "0\na\nb\ne\n", "0\nA\nb\ne\nf\n", false},
		{twoHunks, "A\nb\ne\nf\n", "a\nb\ne\n", true},
		{strings.ReplaceAll(twoHunks, "\n", "\r\n"), "a\r\nb\r\ne\r\n", "A\r\nb\r\ne\r\nf\r\n", false},
		{"--- a/f\n+++ b/f\n@@ -1,0 +2 @@\n+x\n\\ No newline at end of file\n", "a\n", "a\nx", false},
		{twoHunks, "b\ne\n", "", false},
	} {
		got, fits := edits.ReadPatch(c.patch, 1, c.isReversed)[0].Apply(c.before)
		if got != c.after || fits != (c.after != "") {
			t.Errorf("on %q: got %q (%v), want %q", c.before, got, fits, c.after)
		}
	}
}

func FuzzEdits(f *testing.F) {
	for _, sources := range [][]string{basicScripts, extendedScripts, perlScripts, unknownScripts, {twoHunks}} {
		for _, source := range sources {
			f.Add(source)
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, option := range []bool{false, true} {
			for _, read := range []func(string, bool) (edits.Script, bool){edits.ReadSed, edits.ReadPerl} {
				script, isPlain := read(source, option)
				if left, _ := script.Apply(sample); !isPlain && left != sample {
					t.Errorf("a script that is not plain leaves %q", left)
				}
			}
			for _, change := range edits.ReadPatch(source, 1, option) {
				change.Apply(sample)
			}
		}
	})
}
