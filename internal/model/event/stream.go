package event

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// MalformedError is the error of one event that cannot be read. The stream goes on after it.
type MalformedError struct{ error }

func (m MalformedError) Unwrap() error { return m.error }

// Stream reads events: one a line, or spread over lines, or several on one.
type Stream struct {
	reader *bufio.Reader
	line   int
}

// NewStream takes UTF-8, or UTF-16 with a byte order mark.
func NewStream(r io.Reader) *Stream {
	return &Stream{reader: bufio.NewReaderSize(textfile.DecodeStream(r), 64<<10), line: 1}
}

// Next gives the next event, a MalformedError, or io.EOF. It never waits for input past the event's end.
func (s *Stream) Next() (Event, error) {
	text, line, err := s.cut()
	if len(text) == 0 || (err != nil && !errors.Is(err, io.EOF)) {
		return Event{}, err
	}
	e, err := Decode(text)
	if err != nil {
		return Event{}, MalformedError{fmt.Errorf("line %d: %w", line, err)}
	}
	return e, nil
}

// Decode reads one event and words a failure for people.
func Decode(text []byte) (e Event, err error) {
	if len(text) > MaxBytes {
		return e, ErrTooLarge
	}
	text = bytes.TrimSpace(text)
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		return e, textfile.ErrZeroByte
	case bytes.HasPrefix(text, []byte("[")):
		return e, errors.New("it is a JSON array; send its events one after another, as `jq -c '.[]'` prints them")
	case !bytes.HasPrefix(text, []byte("{")):
		return e, errors.New("it is not a JSON object")
	}
	err = json.Unmarshal(text, &e)
	if mismatch, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return e, fmt.Errorf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	if _, is := errors.AsType[*json.SyntaxError](err); is {
		return e, fmt.Errorf("it is not valid JSON: %w", err)
	}
	return e, err
}

// cut takes the text up to the brace that closes the first one. A line break ends it early,
// unless the line looks like part of an indented document: so a broken line costs one decision, and no wait.
func (s *Stream) cut() (text []byte, line int, err error) {
	depth, indented := 0, false
	var inString, escaped bool
	var last byte
	for {
		c, err := s.reader.ReadByte()
		if err != nil {
			return text, line, err
		}
		if c == '\n' {
			s.line++
		}
		if len(text) == 0 {
			if c <= ' ' || c == 0xEF || c == 0xBB || c == 0xBF { // Joined files each bring their byte order mark.
				continue
			}
			line = s.line
		}
		// An indented document has no such brace, so this is the next event, after one that was cut off.
		if c == '{' && len(text) > 0 && text[len(text)-1] == '\n' && depth == 1 {
			return text, line, s.reader.UnreadByte()
		}
		if c == '\n' {
			indented = indented || last == '{' && len(bytes.TrimSpace(text)) == 1 || last == ','
			if inString || !indented || text[0] != '{' {
				return text, line, nil
			}
		}
		if len(text) <= MaxBytes {
			text = append(text, c)
		}
		switch {
		case escaped:
			escaped = false
		case inString:
			inString, escaped = c != '"', c == '\\'
		case c == '"':
			inString = true
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 && text[0] == '{' {
				return text, line, nil
			}
		}
		if c > ' ' {
			last = c
		}
	}
}
