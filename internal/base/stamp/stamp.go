// Package stamp tells from a file's metadata that it is as it was, so that it need not be read again.
package stamp

import (
	"encoding/binary"
	"encoding/hex"
	"path/filepath"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// Stamp is the metadata that changes whenever a file's content does. Times are in nanoseconds since 1970.
type Stamp struct {
	device, inode  uint64
	Size, Modified int64
	changed        int64
}

// Bytes is how many AppendTo adds.
const Bytes = 5 * 8

// AppendTo adds its stored form.
func (s Stamp) AppendTo(out []byte) []byte {
	for _, field := range [...]uint64{s.device, s.inode, uint64(s.Size), uint64(s.Modified), uint64(s.changed)} { //nolint:gosec // Only the bits matter.
		out = binary.LittleEndian.AppendUint64(out, field)
	}
	return out
}

// Key is its stored form as text.
func (s Stamp) Key() string { return hex.EncodeToString(s.AppendTo(nil)) }

// A file system's clock moves in steps: of a few milliseconds, or of up to two seconds if it keeps no fractions.
const (
	FineStep   = 50 * time.Millisecond
	CoarseStep = 2*time.Second + FineStep
)

// SettledAt is when a further write can no longer leave the stamp as it is.
func (s Stamp) SettledAt() time.Time {
	if s.changed%int64(time.Second) == 0 {
		return time.Unix(0, s.changed).Add(CoarseStep)
	}
	return time.Unix(0, s.changed).Add(FineStep)
}

// VouchesFor reports whether content that was read from a moment on stays the file's for as long as this stamp does.
// This is git's rule for racily clean files. A system without a change time never vouches.
func (s Stamp) VouchesFor(readFrom time.Time) bool {
	return s.changed != 0 && readFrom.After(s.SettledAt())
}

// absent is the stamp of a path where nothing is.
var absent = Stamp{Size: -1}

// At follows links. On an error it gives a stamp that vouches for nothing.
func At(path string) Stamp {
	file, _, err := textfile.Open(path)
	if textfile.IsAbsent(err) {
		return absent
	}
	if err != nil {
		return Stamp{}
	}
	defer file.Close()
	found, err := Of(file)
	if err != nil {
		return Stamp{}
	}
	return found
}

// Text gives a text that changes with every write to a file, even one of the same bytes. It is "" for a file that is not there.
func Text(path string) string {
	folder, err := OpenFolder(filepath.Dir(path))
	if err != nil {
		return ""
	}
	defer folder.Close()
	found, _, err := In(folder, filepath.Base(path))
	if err != nil {
		return ""
	}
	return strconv.FormatUint(xxhash.Sum64(found.AppendTo(nil)), 16)
}
