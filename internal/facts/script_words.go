package facts

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

func init() {
	register(kind[scriptWordsNeed, scriptWord]{
		name: "scriptWords", provide: searchScript,
		lookedFor: func(need scriptWordsNeed, short func(string) string) string {
			return fmt.Sprintf("the words of rules in %s, from line %d on", short(need.Path), need.Line)
		},
	})
}

// scriptWordsNeed asks whether a script's commands hold one of some words, from a line on.
// Of a name with signs in it, or a glob, only the longest plain part is looked for. One without any, such as **, is in every command.
type scriptWordsNeed struct {
	Path  string
	Line  int
	Words []string
}

// scriptWord is the first that was found. Line is 0 if there is none.
type scriptWord struct {
	Line int    `json:"line"`
	Word string `json:"word"`
}

const (
	maxSearchedBytes = 1 << 30
	// A shell gets through few lines of binary data before it meets an error of syntax.
	maxBinaryLines = 8
)

func searchScript(ctx context.Context, _ *Source, need scriptWordsNeed) (scriptWord, error) {
	file, _, err := textfile.Open(need.Path)
	if err != nil {
		return scriptWord{}, err
	}
	defer file.Close()
	wanted := plainParts(need.Words)
	reader := bufio.NewReaderSize(textfile.DecodeStream(file), 1<<20)
	for number, size, binary := 1, 0, 0; binary < maxBinaryLines; {
		// A longer line comes in pieces.
		line, err := reader.ReadSlice('\n')
		size += len(line)
		switch {
		case number < need.Line:
		case bytes.ContainsFunc(line, isBinary):
			binary++
		default:
			if word, isFound := wordIn(line, wanted); isFound {
				return scriptWord{number, word}, nil
			}
		}
		switch {
		case err == nil:
			number++
		case errors.Is(err, io.EOF):
			return scriptWord{}, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return scriptWord{}, err
		}
		if size > maxSearchedBytes {
			return scriptWord{}, errors.New("it has more than 1 GiB of text")
		}
		if ctx.Err() != nil {
			return scriptWord{}, ctx.Err()
		}
	}
	return scriptWord{}, nil
}

// wildWords are the parts of a glob that stand for more than one text, with the letters that touch them.
var wildWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w*(?:(?:\{[^}]*\}|\[[^\]]*\]|[*?])\w*)+`) })

func isBinary(r rune) bool { return r < ' ' && !strings.ContainsRune("\a\b\t\n\v\f\r\x1b", r) }

func isWordBreak(r rune) bool {
	return r < 0x80 && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') && r != '_'
}

// plainParts gives the longest plain part of each word, in lower case.
func plainParts(words []string) map[string]bool {
	parts := map[string]bool{}
	for _, word := range words {
		pieces := append(strings.FieldsFunc(strings.ToLower(wildWords().ReplaceAllString(word, " ")), isWordBreak), "")
		parts[slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) })] = true
	}
	return parts
}

// wordIn passes over comments, and over encoded data, which is one long word.
func wordIn(line []byte, wanted map[string]bool) (string, bool) {
	const shortestData = 60
	line = bytes.TrimSpace(line)
	isData := len(line) >= shortestData && !bytes.ContainsAny(line, " \t;&|.")
	if len(line) == 0 || line[0] == '#' || isData {
		return "", false
	}
	for word := range bytes.FieldsFuncSeq(bytes.ToLower(line), isWordBreak) {
		if wanted[string(word)] {
			return string(word), true
		}
	}
	// A word alone, such as the mark before an archive, does nothing to a file.
	return "", wanted[""] && bytes.ContainsAny(line, " \t<>") && utf8.Valid(line)
}
