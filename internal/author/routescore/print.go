package routescore

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/skillgate-dev/skillgate/internal/facts/skills/judge"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/router"
)

// Print writes the figures, and with cases a line for each case.
func (r *Report) Print(out io.Writer, cases bool) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintf(table, "%s: %d cases, %d skills\n", r.Router, len(r.Cases), r.Catalog)
	share := func(label string, part, whole int) {
		if whole > 0 {
			fmt.Fprintf(table, "  %s\t%5.1f%%\t%d of %d\n", label, 100*float64(part)/float64(whole), part, whole)
		}
	}
	share("hit@1", r.Hit1, r.Positive)
	share("hit@3", r.Hit3, r.Positive)
	if r.Hit3AtFivePercent != nil {
		share("hit@3 at 5% false suggestions", *r.Hit3AtFivePercent, r.Positive)
	}
	share("on the shortlist", r.Shortlisted, r.Positive)
	share("false suggestions", r.FalseSuggestions, r.Negative)
	share("exact", r.Exact, len(r.Cases))
	fmt.Fprintf(table, "  %d extra names, %d missed names, %d invalid answers\n", r.Extra, r.Missed, r.Invalid)
	if r.Router == Judge {
		fmt.Fprintf(table, "  model %s, prompt version %s\n", r.Model, judge.PromptVersion)
	}
	if !cases {
		return
	}
	for _, c := range r.Cases {
		fmt.Fprintf(table, "  %s\t%s\t%d ms\texpected %v, got %v %s\n", c.Verdict, router.OneLine(c.ID, 40), c.Millis, c.Expect, c.Got, c.Error)
	}
}

// Record is a row for the plugin's trace: a case's or the summary's.
type Record struct {
	Stage         string `json:"stage"`
	Catalog       int    `json:"catalog"`
	PromptVersion string `json:"promptVersion"`
	*Case
	*Summary
}

// Summary is a report in the plugin's terms.
type Summary struct {
	N       int    `json:"n"`
	Exact   int    `json:"exact"`
	Extra   int    `json:"fp"`
	Missed  int    `json:"fn"`
	Invalid int    `json:"invalid"`
	Model   string `json:"model"`
}

// Records gives the report as rows for the plugin's trace.
func (r *Report) Records() (records []Record) {
	for i := range r.Cases {
		records = append(records, Record{"eval-case", r.Catalog, judge.PromptVersion, &r.Cases[i], nil})
	}
	return append(records, Record{"eval-summary", r.Catalog, judge.PromptVersion, nil, &Summary{len(r.Cases), r.Exact, r.Extra, r.Missed, r.Invalid, r.Model}})
}
