// Package change finds the files of a change, and the lines that it adds and removes.
//
// No diff is made. A line is added if the new version has more of it than the old, apart from indentation and a closing comma.
// So a line that only moves, is indented anew or gets a neighbour in a list is neither added nor removed.
package change

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// Line is one that matches a pattern.
type Line struct {
	// Key is the same for equal lines.
	Key    uint64
	Number int
	// Excerpt is its text around the match.
	Excerpt string `json:"-"`
}

const (
	// longestLine is where a line is cut in two.
	longestLine = 1 << 20
	// binaryProbe is how far git too looks for a zero byte.
	binaryProbe = 8000
	// excerptBytes is how much is kept on either side of the start of a match.
	excerptBytes = 100
)

// Scan gives a text's matching lines. A binary file has none.
func Scan(ctx context.Context, text io.Reader, pattern *regexp.Regexp) (found []Line, err error) {
	reader := bufio.NewReaderSize(textfile.DecodeStream(text), binaryProbe)
	if start, _ := reader.Peek(binaryProbe); bytes.IndexByte(start, 0) >= 0 {
		return found, nil
	}
	var line []byte
	for number := 1; ctx.Err() == nil; {
		piece, goesOn, err := reader.ReadLine()
		line = append(line, piece...)
		if errors.Is(err, io.EOF) && len(line) == 0 {
			return found, nil
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if goesOn && len(line) < longestLine {
			continue
		}
		found = append(found, matchesIn(line, number, pattern)...)
		line = line[:0]
		if !goesOn {
			number++
		}
	}
	return nil, ctx.Err()
}

// partGroup names the group of a pattern that is compared in place of the whole line.
const partGroup = "part"

// matchesIn gives a line once if it matches, or once for each part that the pattern marks in it.
func matchesIn(line []byte, number int, pattern *regexp.Regexp) (found []Line) {
	first := pattern.FindIndex(line)
	if first == nil {
		return nil
	}
	if group := pattern.SubexpIndex(partGroup); group >= 0 {
		for _, match := range pattern.FindAllSubmatchIndex(line, -1) {
			start, end := match[2*group], match[2*group+1]
			if start >= 0 {
				found = append(found, Line{xxhash.Sum64(bytes.Join(bytes.Fields(line[start:end]), nil)), number, excerpt(line, start)})
			}
		}
	}
	if found != nil {
		return found
	}
	return []Line{{xxhash.Sum64(bytes.TrimSuffix(bytes.TrimSpace(line), []byte(","))), number, excerpt(line, first[0])}}
}

func excerpt(line []byte, at int) string {
	from, to := max(0, at-excerptBytes), min(len(line), at+excerptBytes)
	text := strings.TrimSpace(strings.ToValidUTF8(string(line[from:to]), ""))
	if from > 0 {
		text = "…" + text
	}
	if to < len(line) {
		text += "…"
	}
	return text
}

// without gives the lines of which there are more than among others.
func without(lines, others []Line) []Line { return tallyOf(others).take(lines) }

// tally counts lines by their keys.
type tally map[uint64]int

func tallyOf(lines []Line) tally {
	t := tally{}
	t.add(lines)
	return t
}

func (t tally) add(lines []Line) {
	for _, line := range lines {
		t[line.Key]++
	}
}

// take gives the lines that it has no count left for.
func (t tally) take(lines []Line) (left []Line) {
	for _, line := range lines {
		if t[line.Key] > 0 {
			t[line.Key]--
		} else {
			left = append(left, line)
		}
	}
	return left
}

// LineAt gives the line of a text that holds an offset, without its number.
func LineAt(text string, offset int) Line {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	return Line{Excerpt: excerpt([]byte(line), offset-start)}
}
