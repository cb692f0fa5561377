package facts

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

func init() {
	register("file", hashFile)
	register("stat", statFile)
	register("quote", findQuote)
}

// maxTextBytes limits a file whose text a rule asks about.
const maxTextBytes = 32 << 20

type fileNeed struct{ Path string }

type fileFact struct {
	Real       string `json:"real"`
	SHA256     string `json:"sha256,omitempty"`
	Bytes      int64  `json:"bytes"`
	ModifiedAt string `json:"modifiedAt"`
}

func hashFile(ctx context.Context, s *Source, need fileNeed) (fileFact, error) {
	path := paths.Real(s.resolve(need.Path))
	file, err := s.Hasher.File(ctx, path, nil)
	return fileFact{path, file.SHA256, file.Bytes, file.Modified.UTC().Format(time.RFC3339Nano)}, err
}

func statFile(_ context.Context, s *Source, need fileNeed) (fileFact, error) {
	path := paths.Real(s.resolve(need.Path))
	info, err := os.Stat(path)
	if err != nil {
		return fileFact{}, err
	}
	return fileFact{Real: path, Bytes: info.Size(), ModifiedAt: info.ModTime().UTC().Format(time.RFC3339Nano)}, nil
}

type quoteNeed struct{ Path, Text string }

func findQuote(_ context.Context, s *Source, need quoteNeed) (bool, error) {
	content, err := textfile.Read(s.resolve(need.Path), maxTextBytes)
	return strings.Contains(unixLines(content), unixLines(need.Text)), err
}

func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
