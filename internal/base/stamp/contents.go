package stamp

import (
	"bytes"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// Contents keeps large files that are read at every decision. It is safe for concurrent use.
type Contents struct{ kept Kept[[]byte] }

// minContentBytes is about where reading a file costs more than asking for its stamp.
const minContentBytes = 64 << 10

// Read is textfile.ReadBytes. While a large file's content stays the same, it gives the same slice, which nobody may change.
func (c *Contents) Read(path string, limit int64) ([]byte, error) {
	return c.kept.Get(path, func(earlier []byte) (Made[[]byte], error) {
		content, err := textfile.ReadBytes(path, limit)
		if len(content) < minContentBytes {
			return Made[[]byte]{Value: content}, err
		}
		if bytes.Equal(content, earlier) {
			content = earlier
		}
		return Made[[]byte]{content, []string{path}, len(content)}, err
	})
}
