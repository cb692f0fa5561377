package ledger

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

const (
	// searchedRows is the most that one call of Search reads.
	searchedRows = 10 * store.PageRows
	// shortestID is how much of an id must be given. Less would match ids by chance.
	shortestID = 8
)

// Query selects decisions, also by what only their bodies tell.
type Query struct {
	store.Filter
	// Text must be in the call, in any letter case, or in an id, a waiver's reason or a receipt. It may also be a user or a machine.
	Text string
	// Muted selects those with a finding that was waived or only observed, and Off those made with the gates off.
	Muted, Off bool
}

// Hit is a decision that a search found.
type Hit struct {
	Line
	Position int64 `json:"position"`
}

// Hits is as far as one call of Search got.
type Hits struct {
	Lines []Hit `json:"lines"`
	// Next is the Before with which to go on; 0 at the end. Reached is the time of that row.
	Next    int64 `json:"next"`
	Reached int64 `json:"reached,omitempty"`
}

// Search gives up to limit decisions, newest first. It reads a bounded number of rows, so it may give fewer although more follow.
func Search(ctx context.Context, s *store.Store, q Query, limit int) (Hits, error) {
	q.Text = strings.ToLower(strings.TrimSpace(q.Text))
	q.Findings = q.Findings || q.Muted
	hits, clue := Hits{Lines: []Hit{}}, q.clue()
	for read := 0; read < searchedRows; read += store.PageRows {
		page, err := s.Newest(ctx, q.Filter, store.PageRows)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return hits, err
		}
		for i := range page {
			row := &page[i]
			if line, found := q.match(row, clue); found && len(hits.Lines) == limit {
				return hits, nil
			} else if found {
				hits.Lines = append(hits.Lines, Hit{line, row.Position})
			}
			q.Before = q.Key(row)
			hits.Next, hits.Reached = q.Before, row.Time
		}
		if len(page) < store.PageRows {
			return Hits{Lines: hits.Lines}, nil
		}
	}
	return hits, nil
}

// JSON writes these characters as they are.
var unescaped = regexp.MustCompile(`[\w./-]+`)

// clue is text that the body of every match holds. Looking for it spares decoding the others.
func (q Query) clue() []byte {
	if q.Off {
		return []byte(`"off"`)
	}
	runs := append(unescaped.FindAllString(q.Text, -1), "")
	return []byte(slices.MaxFunc(runs, func(a, b string) int { return len(a) - len(b) }))
}

func (q Query) match(row *store.Row, clue []byte) (Line, bool) {
	// A call stands for its result, unless that has something to say or is asked for.
	isEcho := row.Rules == "" && !q.Receipts && (row.Event == string(event.ToolAfter) || row.Event == string(event.Step))
	if (isEcho && q.Text != row.ID) || (len(clue) > 0 && !bytes.Contains(bytes.ToLower(row.Body), clue)) {
		return Line{}, false
	}
	line := LineOf(row)
	isMuted := slices.ContainsFunc(line.Findings, func(f event.Finding) bool { return f.Muted != "" })
	if (q.Off && line.Off == "") || (q.Muted && !isMuted) {
		return Line{}, false
	}
	texts := []string{line.Subject, line.Tool}
	if len(q.Text) >= shortestID {
		texts = append(texts, line.ID, line.Session)
	}
	if line.Control != nil {
		texts = append(texts, line.Control.Reason)
	}
	if q.Receipts {
		for _, record := range line.Records {
			texts = append(texts, string(record))
		}
	}
	line.Subject = shorten(line.Subject)
	isAuthor := strings.EqualFold(q.Text, line.User) || strings.EqualFold(q.Text, line.Machine)
	return line, isAuthor || slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), q.Text) })
}
