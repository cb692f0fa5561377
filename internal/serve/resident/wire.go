// Package resident is the client of the resident engine, and what the client shares with the server.
// The hook client's start-up is paid on every call, so this package does without fmt, net and encoding/json.
package resident

import (
	"encoding/binary"
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
)

// Kind is what a request asks for.
type Kind string

// The kinds of request.
const (
	// KindHook has a host's payload, and gets what the hook must print.
	KindHook Kind = "hook"
	// KindDecide has an event, and gets a decision as Stdout.
	KindDecide Kind = "decide"
	// KindStatus gets a description of the engine as Stdout.
	KindStatus Kind = "status"
	// KindStop makes the engine leave.
	KindStop Kind = "stop"
)

// Request is one call. Each has a connection of its own.
type Request struct {
	Kind Kind
	// ID lets the call be sent again, or decided elsewhere, and still be recorded once.
	ID           string
	Host, Policy string
	Variables    settings.Variables
	Payload      []byte
}

// Reply answers a Request.
type Reply struct {
	Stdout, Stderr string
	Status         int
}

// MaxPayloadBytes limits an event or a host's payload, and maxFrameBytes a whole message.
const (
	MaxPayloadBytes = 128 << 20
	maxFrameBytes   = MaxPayloadBytes + 4<<20
)

// ReadPayload keeps one byte past the limit, by which the engine knows a payload that is too large.
// It takes in more still, because a host whose write fails may let the call run whatever the reply.
func ReadPayload(r io.Reader) ([]byte, error) {
	payload, err := io.ReadAll(io.LimitReader(r, MaxPayloadBytes+1))
	if len(payload) > MaxPayloadBytes {
		_, _ = io.CopyN(io.Discard, r, 16*MaxPayloadBytes) // It is refused either way.
	}
	return payload, err
}

// KeepAlive is the empty frame that an engine sends every KeepAliveInterval while it works, to show that it is not stuck.
const (
	KeepAlive         = "\x00\x00\x00\x00"
	KeepAliveInterval = time.Second
)

var errFrame = errors.New("a message to or from the resident engine is malformed or too large")

// A frame is its length and its fields, and a field is its length and its bytes. Lengths take four bytes.
const lengthSize = 4

func encodeFrame(bulk []byte, fields ...string) []byte {
	size := lengthSize + len(bulk)
	for _, field := range fields {
		size += lengthSize + len(field)
	}
	frame := binary.BigEndian.AppendUint32(make([]byte, 0, lengthSize+size), uint32(size))
	frame = append(binary.BigEndian.AppendUint32(frame, uint32(len(bulk))), bulk...)
	for _, field := range fields {
		frame = append(binary.BigEndian.AppendUint32(frame, uint32(len(field))), field...)
	}
	return frame
}

// readFrame gives the fields of the next frame that has any.
func readFrame(r io.Reader, least int) (fields [][]byte, err error) {
	var size uint32
	for head := make([]byte, lengthSize); size == 0; size = binary.BigEndian.Uint32(head) {
		if _, err := io.ReadFull(r, head); err != nil {
			return nil, err
		}
	}
	if size > maxFrameBytes {
		return nil, errFrame
	}
	rest := make([]byte, size)
	if _, err := io.ReadFull(r, rest); err != nil {
		return nil, err
	}
	const maxFields = 4096
	for len(rest) >= lengthSize && len(fields) < maxFields {
		end := lengthSize + int64(binary.BigEndian.Uint32(rest))
		if end > int64(len(rest)) {
			break
		}
		fields, rest = append(fields, rest[lengthSize:end:end]), rest[end:]
	}
	if len(rest) > 0 || len(fields) < least {
		return nil, errFrame
	}
	return fields, nil
}

func (r *Request) encode() []byte {
	fields := []string{string(r.Kind), r.ID, r.Host, r.Policy}
	for name, value := range r.Variables {
		fields = append(fields, name, value)
	}
	return encodeFrame(r.Payload, fields...)
}

// ReadRequest reads what a client sent.
func ReadRequest(r io.Reader) (Request, error) {
	const fixed = 5
	fields, err := readFrame(r, fixed)
	if err != nil {
		return Request{}, err
	}
	request := Request{
		Payload: fields[0], Kind: Kind(fields[1]), ID: string(fields[2]), Host: string(fields[3]), Policy: string(fields[4]), Variables: settings.Variables{},
	}
	for i := fixed; i+1 < len(fields); i += 2 {
		request.Variables[string(fields[i])] = string(fields[i+1])
	}
	return request, nil
}

// Encode gives the reply as it is sent.
func (r Reply) Encode() []byte {
	return encodeFrame([]byte(r.Stdout), r.Stderr, strconv.Itoa(r.Status))
}

func readReply(r io.Reader) (Reply, error) {
	fields, err := readFrame(r, 3)
	if err != nil {
		return Reply{}, err
	}
	status, err := strconv.Atoi(string(fields[2]))
	return Reply{string(fields[0]), string(fields[1]), status}, err
}
