package hashing

import (
	"encoding/binary"
	"encoding/hex"
	"path/filepath"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"
)

// stamp is the metadata that changes whenever a file's content does. Times are in nanoseconds since 1970.
type stamp struct {
	device, inode           uint64
	size, modified, changed int64
}

const stampSize = 5 * 8

func (s stamp) appendTo(out []byte) []byte {
	for _, field := range [...]uint64{s.device, s.inode, uint64(s.size), uint64(s.modified), uint64(s.changed)} { //nolint:gosec // Only the bits matter.
		out = binary.LittleEndian.AppendUint64(out, field)
	}
	return out
}

func (s stamp) key() string { return hex.EncodeToString(s.appendTo(nil)) }

// A file system's clock moves in steps: of a few milliseconds, or of up to two seconds if it keeps no fractions.
const (
	fineStep   = 50 * time.Millisecond
	coarseStep = 2*time.Second + fineStep
)

// settledAt is when a further write can no longer leave the stamp as it is.
func (s stamp) settledAt() time.Time {
	if s.changed%int64(time.Second) == 0 {
		return time.Unix(0, s.changed).Add(coarseStep)
	}
	return time.Unix(0, s.changed).Add(fineStep)
}

// vouchesFor reports whether content that was read from a moment on stays the file's for as long as this stamp does.
// This is git's rule for racily clean files. A system without a change time never vouches.
func (s stamp) vouchesFor(readFrom time.Time) bool {
	return s.changed != 0 && readFrom.After(s.settledAt())
}

// Stamp gives a text that changes with every write to a file, even one of the same bytes. It is "" for a file that is not there.
func Stamp(path string) string {
	folder, err := openFolder(filepath.Dir(path))
	if err != nil {
		return ""
	}
	defer folder.Close()
	found, _, err := stampIn(folder, filepath.Base(path))
	if err != nil {
		return ""
	}
	return strconv.FormatUint(xxhash.Sum64(found.appendTo(nil)), 16)
}
