package store

import (
	"bytes"
	_ "embed"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// dictionary has, in zstd's format, text that most rows have and the frequencies of their bytes. Stored rows refer to its bytes, so it never changes.
//
//go:embed formats/2.dictionary
var dictionary []byte

// maxBodyBytes keeps a damaged frame from taking all memory. A larger body is stored as it is.
const maxBodyBytes = 256 << 20

var packer = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderDict(dictionary), zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithWindowSize(128<<10), zstd.WithAllLitEntropyCompression(true))
})

var unpacker = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderDicts(dictionary), zstd.WithDecoderMaxMemory(maxBodyBytes))
})

// searchedInSQL is in the rows of managed actions, which an index and retention find by their text.
const searchedInSQL = `"stage":"compliance-`

// packed gives a body as this store keeps it. Only SQLite's are compressed: a shared database stays open to older engines, and to SQL.
func (s *Store) packed(body []byte) any {
	if !s.IsLocal() || len(body) > maxBodyBytes || bytes.Contains(body, []byte(searchedInSQL)) {
		return string(body)
	}
	encoder, err := packer()
	if err != nil {
		return string(body)
	}
	return encoder.EncodeAll(body, make([]byte, 0, len(body)/3))
}

// frameStart starts every zstd frame, and no JSON.
const frameStart = "\x28\xb5\x2f\xfd"

// unpacked leaves a damaged frame as it is, so that verification names its row.
func unpacked(stored []byte) []byte {
	if !bytes.HasPrefix(stored, []byte(frameStart)) {
		return stored
	}
	decoder, err := unpacker()
	if err != nil {
		return stored
	}
	body, err := decoder.DecodeAll(stored, nil)
	if err != nil {
		return stored
	}
	return body
}
