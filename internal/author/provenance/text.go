package provenance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

// Print writes the chain for people, from its first run to its last.
func (c *Chain) Print(out io.Writer) {
	fmt.Fprintf(out, "%s\n  SHA-256 %s\n", terminal.Line(c.File), c.target.SHA256)
	for i, receipt := range c.Receipts {
		fmt.Fprintf(out, "\nRun %d of %d", i+1, len(c.Receipts))
		if receipt.Action.ID != "" {
			fmt.Fprintf(out, ", step %s", receipt.Action.ID)
		}
		fmt.Fprintf(out, ": %s\n", terminal.Line(receipt.Action.Command))
		for _, line := range slices.Concat(circumstances(receipt), fileLines(receipt)) {
			fmt.Fprintf(out, "  %-10s %s\n", line.label, terminal.Line(line.text))
		}
	}
	printVersions(out, "These files are no longer as recorded:", c.Changed)
	printVersions(out, "These files came from a step whose receipt is no longer in the ledger:", c.Unexplained)
}

type line struct{ label, text string }

func moment(at time.Time) string { return at.UTC().Format(time.RFC3339) }

// circumstances are all that a receipt says besides its command and its files.
func circumstances(receipt *ledger.Receipt) []line {
	lines := []line{
		{"ran", fmt.Sprintf("%s to %s", moment(receipt.Started), moment(receipt.Ended))},
		{"hypothesis", receipt.Action.Hypothesis},
		{"commit", receipt.Commit},
		{"skillgate", receipt.Version},
		{"receipt", fmt.Sprintf("%s, with the hash %s", receipt.ID, receipt.Hash)},
	}
	if receipt.Vouched {
		lines = append(lines, line{"note", "Its end was not observed. The user said that it had succeeded, and its files were hashed then."})
	}
	for _, check := range receipt.Checks {
		lines = append(lines, line{"check", fmt.Sprintf("%s printed %q at %s", check.Command, check.OutputIncludes, moment(check.PassedAt))})
	}
	for _, ruling := range receipt.Rulings {
		lines = append(lines, line{"ruling", fmt.Sprintf("%q in %s, %s", ruling.Quote, ruling.Path, ruling.SHA256)})
	}
	return slices.DeleteFunc(lines, func(each line) bool { return each.text == "" })
}

func fileLines(receipt *ledger.Receipt) (lines []line) {
	for _, file := range slices.Concat(receipt.Sources, receipt.Artifacts) {
		text := file.SHA256 + "  " + file.Path
		if file.Files > 0 {
			text += fmt.Sprintf(", a set of %d", file.Files)
		}
		if version := versionOf(file); version != "" {
			text += ", version " + version
		}
		if file.From != "" {
			text += ", from " + file.From
		}
		lines = append(lines, line{cmp.Or(file.Role, "output"), text})
	}
	return lines
}

func versionOf(file ledger.ReceiptFile) (version string) {
	_ = json.Unmarshal(file.Version, &version) // The policy may have anything there, and only text counts.
	return version
}

func printVersions(out io.Writer, heading string, versions []Version) {
	if len(versions) > 0 {
		fmt.Fprintf(out, "\n%s\n", heading)
	}
	for _, version := range versions {
		fmt.Fprintf(out, "  %s  %s\n", version.SHA256, terminal.Line(version.Path))
	}
}
