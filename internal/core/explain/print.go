package explain

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// The limits of the text form. The JSON form has everything.
const (
	linesShown      = 20
	charactersShown = 200
)

// bookkeeping matches the hashes of the files as a session and a turn found them, which tell a person nothing.
var bookkeeping = regexp.MustCompile(`^session\.\w+:(baselines|start)\[`)

// Print writes the explanation for people. shown shortens a path.
func (e *Explanation) Print(out io.Writer, shown func(path string) string) {
	fmt.Fprintf(out, "%s: %s\n", e.Effect, cut(cmp.Or(e.Subject, string(e.Event))))
	if e.ID != "" {
		fmt.Fprintf(out, "  %s at %s, in session %s\n", e.Event, clock(e.Time.UnixMilli()), terminal.Line(e.Session))
	}
	switch {
	case e.Off != "" && input.Locked(e.Layers) != nil:
		fmt.Fprintf(out, "\nThe gates are off (by %s)%s.\n", e.Off, ExceptLocked(e.Layers))
	case e.Off != "" && len(e.Findings) == 0:
		fmt.Fprintf(out, "\nThe gates are off (by %s), so nothing objects.\n", e.Off)
	case len(e.Findings) == 0:
		fmt.Fprintln(out, "\nNo rule objects.")
	}
	for _, finding := range e.Findings {
		fmt.Fprintf(out, "\n%s [%s]\n  %s\n", finding.Rule, finding.label(shown), terminal.Line(finding.Reason))
		if finding.Fix != "" {
			fmt.Fprintf(out, "  fix: %s\n", terminal.Line(finding.Fix))
		}
	}
	if e.Context != "" {
		fmt.Fprintf(out, "\nTold to the model:\n  %s\n", strings.ReplaceAll(e.Context, "\n", "\n  "))
	}
	var lookups []string
	for _, lookup := range e.Lookups {
		lookups = append(lookups, cut(lookup.LookedFor)+": "+lookup.Found)
	}
	section(out, "The call", e.Understood)
	section(out, "Looked for", lookups)
	section(out, "Remembered in session "+terminal.Line(e.Session), slices.DeleteFunc(slices.Clone(e.Evidence), bookkeeping.MatchString))
	if e.Redacted {
		fmt.Fprintln(out, "\nSecrets were taken out of this record.")
	}
}

// ExceptLocked ends a sentence that says that the gates are off; "" if no layer is locked.
func ExceptLocked(layers []input.Layer) string {
	if names := input.Locked(layers); names != nil {
		return ", except for the rules of the locked " + strings.Join(names, " and ") + " policy"
	}
	return ""
}

func (f Finding) label(shown func(string) string) string {
	label := string(f.Effect)
	if f.Muted != "" {
		label = fmt.Sprintf("%s, would %s", f.Muted, f.Would)
	}
	if f.Locked {
		label += ", locked"
	}
	switch {
	case f.Line > 0:
		return fmt.Sprintf("%s, %s:%d", label, shown(f.File), f.Line)
	case f.Layer != "":
		return label + ", " + f.Layer + " policy"
	}
	return label + ", built in"
}

func section(out io.Writer, title string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(out, "\n%s:\n", title)
	}
	for i, line := range lines {
		if i == linesShown {
			fmt.Fprintf(out, "  and %d more, which --json lists\n", len(lines)-i)
			return
		}
		fmt.Fprintf(out, "  %s\n", cut(line))
	}
}

func cut(text string) string {
	characters := []rune(strings.ReplaceAll(text, "\n", `\n`))
	if len(characters) > charactersShown {
		return string(characters[:charactersShown]) + "…"
	}
	return string(characters)
}
