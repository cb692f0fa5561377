package textfile

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/transform"
)

// DecodeStream is Decode for a stream. It waits for the stream's first bytes.
func DecodeStream(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	start, _ := buffered.Peek(2) // A read error comes again with the next read.
	if decoder := utf16Decoder(start); decoder != nil {
		return transform.NewReader(buffered, decoder)
	}
	if bytes.Equal(start, []byte{0xEF, 0xBB}) {
		_, _ = buffered.Discard(len("\uFEFF"))
	}
	return buffered
}
