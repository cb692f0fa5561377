// Package transcript reads the session logs of Claude Code, Codex, Copilot CLI, DeepSeek Harness and pi as events.
package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// MaxBytes limits one transcript, after decompression. A line may have event.MaxBytes.
const MaxBytes = 1 << 30

// Item is one event of a transcript.
// A change with an empty Old makes a new file, and one with any other Old edits a file that is there.
type Item struct {
	event.Event
	// Place is the file and line that it comes from.
	Place string
	// Refused says that the host did not run the call.
	Refused bool
	// IsGuess says that the call was read from a script, and may not have run like this.
	IsGuess bool
	// IsCopy says that it is history, which an earlier session has too.
	IsCopy bool

	// record is the host's id for the line, if that stays the same in a copy.
	record string
}

// Session is one transcript, with those of its sub-agents.
type Session struct {
	Host  string
	Items []Item
	// Skills is the catalog that the model was shown; nil if the transcript does not have it.
	Skills []event.Skill
	// Problems says what was not understood.
	Problems []Problem
}

// Reader reads the transcripts of one replay.
type Reader struct {
	// Cwd and Home complete a folder that is not absolute.
	Cwd, Home string

	// seen gives the sessions that had an item.
	seen map[uint64][]string
}

// Load reads a session.
func (r *Reader) Load(log *Log) *Session {
	session := &Session{Host: log.host}
	for _, path := range log.Paths {
		b := r.newBuilder(session, path)
		b.readFile(func() bool { return false })
		for _, item := range r.withoutCopies(b, log.session) {
			// An older rollout of a sub-agent knows only its parent, which may be a sub-agent too.
			if b.head.parent != "" && b.head.host == "codex" {
				item.Session = log.session
			}
			session.Items = append(session.Items, item)
		}
	}
	slices.SortStableFunc(session.Items, func(a, b Item) int { return a.Time.Compare(b.Time) })
	return session
}

// format reads one host's lines.
type format interface {
	line(text []byte) error
}

func (b *builder) readFile(isEnough func() bool) {
	file, _, err := textfile.Open(b.file)
	if err == nil {
		err = errors.Join(b.read(file, isEnough), file.Close())
	}
	if failure, is := errors.AsType[*os.PathError](err); is {
		err = failure.Err
	}
	switch {
	case err != nil:
		b.Problems = append(b.Problems, Problem{unreadable, b.file, err.Error()})
	case b.head.host == "":
		b.Problems = append(b.Problems, Problem{unknownFormat, b.file, ""})
	}
}

func (b *builder) read(from io.Reader, isEnough func() bool) error {
	buffered := bufio.NewReader(from)
	from = buffered
	if start, _ := buffered.Peek(4); string(start) == "\x28\xb5\x2f\xfd" {
		decoder, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(event.MaxBytes))
		if err != nil {
			return err
		}
		defer decoder.Close()
		from = decoder
	}
	limited := &io.LimitedReader{R: from, N: MaxBytes + 1}
	err := b.readLines(bufio.NewReader(textfile.DecodeStream(limited)), event.MaxBytes, isEnough)
	if limited.N == 0 {
		return fmt.Errorf("it is past the limit of %d bytes", MaxBytes)
	}
	return err
}

// maxUnrecognised is the number of lines within which a transcript shows whose it is.
const maxUnrecognised = 10_000

func (b *builder) readLines(lines *bufio.Reader, limit int, isEnough func() bool) error {
	defer b.endTurn()
	var host format
	// Before the host is known, a broken line is a problem only if the file turns out to be a transcript.
	var early []Problem
	for b.number = 1; !isEnough() && (host != nil || b.number <= maxUnrecognised); b.number++ {
		text, err := nextLine(lines, limit)
		if errors.Is(err, bufio.ErrTooLong) {
			b.note(longLine, "")
			continue
		}
		if host == nil {
			host = recognise(text, b)
		}
		switch {
		case len(text) == 0:
		case host == nil && !json.Valid(text):
			early = append(early, Problem{badLine, b.place(), "it is not JSON"})
		case host != nil:
			b.Problems = append(b.Problems, early...)
			early = nil
			b.noteBadLine(host.line(text), err != nil)
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) noteBadLine(err error, isLast bool) {
	_, isNotJSON := errors.AsType[*json.SyntaxError](err)
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isNotJSON && isLast:
		b.note(cutLine, "")
	case isNotJSON:
		b.note(badLine, "it is not JSON")
	case isMismatch:
		b.note(badLine, "unexpected "+mismatch.Value+" "+mismatch.Field)
	case err != nil:
		b.note(badLine, err.Error())
	}
}

// nextLine steps over a line that is too long, so that the rest can be read.
func nextLine(from *bufio.Reader, limit int) ([]byte, error) {
	var line []byte
	for {
		part, err := from.ReadSlice('\n')
		if len(line) <= limit {
			line = append(line, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case len(line) > limit:
			return nil, bufio.ErrTooLong
		default:
			return bytes.TrimSpace(line), err
		}
	}
}

// recognise gives nil for a line that does not show whose transcript it is.
func recognise(text []byte, b *builder) format {
	var line struct {
		Type, ID, SessionID         string
		CreatedAt, Timestamp, Cwd   json.RawMessage
		Instructions, Payload, Data json.RawMessage
	}
	_ = json.Unmarshal(text, &line) // The fields that fit are enough.
	switch {
	case line.Type == "session_meta", line.Type == "" && line.ID != "" && line.Timestamp != nil && line.Instructions != nil,
		line.Payload != nil && slices.Contains([]string{"response_item", "turn_context", "event_msg"}, line.Type):
		b.head.host = "codex"
		return newCodex(b)
	case line.Type == "session" && line.ID != "" && line.Timestamp != nil && line.CreatedAt == nil:
		b.head.host = "pi"
		return &piFormat{builder: b, arguments: map[string]json.RawMessage{}}
	case line.Type == "session" && line.Cwd != nil:
		b.head.host = "dsh"
		return dshFormat{b}
	case line.Type == "session.start" && line.Data != nil:
		b.head.host = "copilot"
		return &copilotFormat{builder: b, agentTypes: map[string]string{}, shells: map[string]*call{}}
	case line.SessionID != "" && line.Type != "":
		b.head.host = "claude"
		return &claudeFormat{builder: b, inputs: map[string]json.RawMessage{}, records: map[string]bool{}}
	}
	return nil
}
