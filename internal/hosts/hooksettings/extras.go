package hooksettings

import (
	"bytes"
	"encoding/json"
)

// Extras are what editors put into a JSON file, and only some hosts accept. None accepts a trailing comma.
type Extras struct{ Comments, ByteOrderMark bool }

// Unreadable names what keeps a host from parsing a settings file that skillgate can parse; "" if nothing does.
func Unreadable(path string, accepted Extras) string {
	d, err := open(path)
	if err != nil {
		return ""
	}
	switch raw, isMarked := bytes.CutPrefix(d.raw, []byte("\uFEFF")); {
	case bytes.IndexByte(raw, 0) >= 0:
		return "the encoding UTF-16"
	case isMarked && !accepted.ByteOrderMark:
		return "a byte order mark"
	case d.HasTrailingComma():
		return "a trailing comma"
	case !accepted.Comments && !json.Valid(d.Bytes()):
		return "a comment"
	}
	return ""
}
