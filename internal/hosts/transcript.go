package hosts

import (
	"bytes"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// What a hook looks for is nearly always in the last lines, so a short tail is tried before the limit.
var transcriptTails = []int64{128 << 10, 16 << 20}

// SearchTranscript offers the lines of a transcript's last 16 MiB that hold marker, newest first, until found is true.
func SearchTranscript(path, marker string, found func(line []byte) bool) bool {
	file, info, err := textfile.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	for _, size := range transcriptTails {
		tail := make([]byte, min(size, info.Size()))
		n, _ := file.ReadAt(tail, info.Size()-int64(len(tail))) // A short read only has fewer lines.
		for _, line := range slices.Backward(bytes.Split(tail[:n], []byte("\n"))) {
			if bytes.Contains(line, []byte(marker)) && found(line) {
				return true
			}
		}
		if size >= info.Size() {
			break
		}
	}
	return false
}
