package gitignore

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // Only its size is used.
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

const (
	maxIndexBytes = 512 << 20
	maxNameBytes  = 32 << 10
)

var errIndex = errors.New("it is damaged, or of a version after 4; `git status` says which")

// index is what matters here of git's index, whose format is in gitformat-index(5).
type index struct {
	names []string
	// shared names the file that holds most entries of a split index.
	shared string
}

// readIndex gives the tracked paths, sorted. With a split index they may include some that were tracked until lately.
func readIndex(gitDir string) ([]string, error) {
	own, err := readIndexFile(paths.Join(gitDir, "index"))
	if err != nil || own.shared == "" {
		return own.names, err
	}
	shared, err := readIndexFile(paths.Join(gitDir, own.shared))
	return slices.Sorted(slices.Values(append(own.names, shared.names...))), err
}

func readIndexFile(path string) (index, error) {
	content, err := textfile.ReadBytes(path, maxIndexBytes)
	if textfile.IsAbsent(err) {
		return index{}, nil
	}
	if err != nil {
		return index{}, err
	}
	// The file does not say which hash its repository uses, but only one size fits.
	for _, hashSize := range []int{sha1.Size, sha256.Size} {
		if parsed, ok := parseIndex(content, hashSize); ok {
			return parsed, nil
		}
	}
	return index{}, fmt.Errorf("%s cannot be read: %w", path, errIndex)
}

func parseIndex(content []byte, hashSize int) (parsed index, ok bool) {
	const headerSize = 12
	if len(content) < headerSize+hashSize || string(content[:4]) != "DIRC" {
		return parsed, false
	}
	version, count := binary.BigEndian.Uint32(content[4:]), binary.BigEndian.Uint32(content[8:])
	rest, name := content[headerSize:len(content)-hashSize], ""
	for range count {
		if name, rest, ok = parseEntry(rest, version, hashSize, name); !ok {
			return parsed, false
		}
		parsed.names = append(parsed.names, name)
	}
	const extensionHeaderSize = 8
	for len(rest) >= extensionHeaderSize {
		signature, size, body := string(rest[:4]), int64(binary.BigEndian.Uint32(rest[4:])), rest[extensionHeaderSize:]
		if size > int64(len(body)) {
			return parsed, false
		}
		if signature == "link" && size >= int64(hashSize) {
			parsed.shared = "sharedindex." + hex.EncodeToString(body[:hashSize])
		}
		rest = body[size:]
	}
	return parsed, len(rest) == 0 && version >= 2 && version <= 4
}

func parseEntry(entry []byte, version uint32, hashSize int, previous string) (name string, rest []byte, ok bool) {
	const statSize, extendedFlag, lengthMask = 40, 0x4000, 0xFFF
	at := statSize + hashSize + 2
	if len(entry) < at {
		return "", nil, false
	}
	flags := binary.BigEndian.Uint16(entry[at-2:])
	if flags&extendedFlag != 0 {
		at += 2
	}
	if version == 4 {
		// The name is the one before it, less some bytes at its end, plus new ones.
		dropped := -1
		for more := true; more; at++ {
			if at >= len(entry) || dropped > maxNameBytes {
				return "", nil, false
			}
			dropped, more = (dropped+1)<<7|int(entry[at]&0x7F), entry[at]&0x80 != 0
		}
		name = previous[:max(len(previous)-dropped, 0)]
	}
	length := bytes.IndexByte(entry[min(at, len(entry)):], 0)
	if length < 0 || len(name)+length > maxNameBytes {
		return "", nil, false
	}
	name += string(entry[at : at+length])
	end := at + length + 1
	if version < 4 {
		end = (end + 7) &^ 7
	}
	return name, entry[min(end, len(entry)):], min(len(name), lengthMask) == int(flags&lengthMask)
}
