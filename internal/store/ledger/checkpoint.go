package ledger

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/store"
)

const (
	checkpointVersion = 1
	// maxCheckpointLine limits one line of a checkpoint.
	maxCheckpointLine = 1 << 20
)

// checkpointLine is the header, one session's last row, or the closing count.
type checkpointLine struct {
	Version      int   `json:"checkpoint,omitempty"`
	PrunedBefore int64 `json:"prunedBefore,omitempty"`

	Session string `json:"session,omitempty"`
	Seq     int64  `json:"seq,omitempty"`
	Hash    string `json:"hash,omitempty"`
	Time    int64  `json:"time,omitempty"`
	// Skipped counts the rows before the first that a chain of a copy ever had.
	Skipped int64 `json:"skipped,omitempty"`

	Sessions *int `json:"sessions,omitempty"`
}

// WriteCheckpoint writes where each chain ends now, as NDJSON.
func WriteCheckpoint(ctx context.Context, s *store.Store, now time.Time, to io.Writer) error {
	prunedBefore, err := PrunedBefore(ctx, s)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(to)
	encoder, count := json.NewEncoder(terminal.SafeWriter(out)), 0
	if err := encoder.Encode(checkpointLine{Version: checkpointVersion, PrunedBefore: prunedBefore, Time: now.UnixMilli()}); err != nil {
		return err
	}
	err = s.WalkSessions(ctx, func(head store.Session) error {
		count++
		start, err := s.ChainStart(ctx, head.ID)
		if err != nil {
			return err
		}
		return encoder.Encode(checkpointLine{Session: head.ID, Seq: head.Seq, Hash: head.Hash, Time: head.LastTime, Skipped: start - 1})
	})
	if err != nil {
		return err
	}
	return errors.Join(encoder.Encode(checkpointLine{Sessions: &count}), out.Flush())
}

// Compare adds to a verdict what a checkpoint shows. Whoever can edit the store can also record a prune,
// so one counts only as far as the checkpoint knew of it, or as retention would have gone: up to retained.
func (v *Verdict) Compare(ctx context.Context, s *store.Store, checkpoint io.Reader, retained int64) error {
	lines := bufio.NewScanner(textfile.DecodeStream(checkpoint))
	lines.Buffer(nil, maxCheckpointLine)
	var excused int64
	started := false
	for number := 1; lines.Scan(); number++ {
		text := bytes.TrimSpace(lines.Bytes())
		if len(text) == 0 {
			continue
		}
		var line checkpointLine
		switch err := json.Unmarshal(text, &line); {
		case !started && (err != nil || line.Version != checkpointVersion):
			return errors.New("it is not a checkpoint that `skillgate audit checkpoint` wrote")
		case err != nil:
			return fmt.Errorf("line %d: %w", number, err)
		case !started:
			started, excused = true, min(v.PrunedBefore, max(line.PrunedBefore, retained))
		case line.Sessions != nil && *line.Sessions == v.Compared+v.Expired:
			return nil
		case line.Sessions != nil:
			return fmt.Errorf("it should list %d sessions, and lists %d", *line.Sessions, v.Compared+v.Expired)
		case line.Session == "" || line.Seq < 1 || line.Hash == "":
			return fmt.Errorf("line %d lacks its session, seq or hash", number)
		case line.Time < excused:
			v.Expired++
			if err := v.note(compareKept(ctx, s, line)); err != nil {
				return err
			}
		default:
			v.Compared++
			if err := v.note(compareChain(ctx, s, line, excused)); err != nil {
				return err
			}
		}
	}
	return errors.Join(errors.New("it is cut short: its closing line is missing"), lines.Err())
}

// compareKept is for a session that is past retention. If its receipts have kept it, it must be as it was.
func compareKept(ctx context.Context, s *store.Store, want checkpointLine) error {
	found, err := s.SessionRows(ctx, want.Session, want.Seq-1, 1)
	if len(found) == 0 || found[0].Seq != want.Seq || found[0].Hash == want.Hash {
		return err
	}
	return faultAt(&found[0], Rewritten, "it, or a row before it, is not what the checkpoint recorded")
}

func compareChain(ctx context.Context, s *store.Store, want checkpointLine, excused int64) error {
	start, err := s.Oldest(ctx, store.Filter{Session: want.Session}, 1)
	switch {
	case err != nil:
		return err
	case len(start) == 0:
		return &Fault{Kind: Removed, Session: want.Session, Seq: 1, Detail: fmt.Sprintf("the whole session is gone, and the checkpoint has %d rows of it", want.Seq)}
	case start[0].Seq > want.Skipped+1 && (start[0].Time >= excused || start[0].Seq > want.Seq):
		return &Fault{Removed, want.Session, start[0].Seq - 1, "", "it was too recent for retention to have pruned it", start[0].Position}
	}
	found, err := s.Newest(ctx, store.Filter{Session: want.Session, Before: want.Seq + 1}, 1)
	switch {
	case err != nil || len(found) == 0:
		return err
	case found[0].Seq < want.Seq:
		return &Fault{Removed, want.Session, found[0].Seq + 1, "", fmt.Sprintf("the checkpoint has %d rows of the session", want.Seq), found[0].Position}
	case found[0].Hash != want.Hash:
		return faultAt(&found[0], Rewritten, "it, or a row before it, is not what the checkpoint recorded")
	}
	return nil
}
