package facts

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

func init() {
	register(kind[fileNeed, fileFact]{
		name: "file", provide: hashFile, Traits: Traits{MayBeLate: true, ForReceipt: true}, open: openByPath(), lookedFor: fileNeed.words,
		found: func(_ fileNeed, file fileFact) string {
			return fmt.Sprintf("%d bytes, SHA-256 %.12s", file.Bytes, file.SHA256)
		},
	})
	register(kind[fileNeed, fileFact]{name: "stat", provide: statFile, open: openByPath(), lookedFor: fileNeed.words})
	register(kind[quoteNeed, bool]{
		name: "quote", provide: findQuote, open: openByPath("text"),
		lookedFor: func(need quoteNeed, short func(string) string) string {
			return fmt.Sprintf("%q in %s", need.Text, short(need.Path))
		},
	})
}

// maxTextBytes limits a file whose text a rule asks about.
const maxTextBytes = 32 << 20

type fileNeed struct{ Path string }

func (n fileNeed) words(short func(string) string) string { return "the file " + short(n.Path) }

type fileFact struct {
	Real       string `json:"real"`
	SHA256     string `json:"sha256,omitempty"`
	Bytes      int64  `json:"bytes"`
	ModifiedAt string `json:"modifiedAt"`
	// Folder is only set by a stat.
	Folder bool `json:"folder,omitempty"`
}

func hashFile(ctx context.Context, s *Source, need fileNeed) (fileFact, error) {
	path := paths.Real(s.resolve(need.Path))
	file, err := s.Hasher.File(ctx, path, nil)
	return fileFact{Real: path, SHA256: file.SHA256, Bytes: file.Bytes, ModifiedAt: file.Modified.UTC().Format(time.RFC3339Nano)}, err
}

func statFile(_ context.Context, s *Source, need fileNeed) (fileFact, error) {
	path := paths.Real(s.resolve(need.Path))
	info, err := os.Stat(path)
	if err != nil {
		return fileFact{}, err
	}
	return fileFact{Real: path, Bytes: info.Size(), ModifiedAt: info.ModTime().UTC().Format(time.RFC3339Nano), Folder: info.IsDir()}, nil
}

type quoteNeed struct{ Path, Text string }

func findQuote(_ context.Context, s *Source, need quoteNeed) (bool, error) {
	content, err := textfile.Read(s.resolve(need.Path), maxTextBytes)
	return strings.Contains(unixLines(content), unixLines(need.Text)), err
}

func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
