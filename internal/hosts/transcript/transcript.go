// Package transcript reads the session logs of Claude Code, Codex and DeepSeek Harness as events.
package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// MaxBytes limits one transcript, after decompression. A line may have event.MaxBytes.
const MaxBytes = 1 << 30

var errUnknownFormat = errors.New("it is not a transcript of Claude Code, Codex or DeepSeek Harness")

// Item is one event of a transcript.
type Item struct {
	event.Event
	// Place is the file and line that it comes from.
	Place string
	// Refused says that the host did not run the call.
	Refused bool
}

// Session is one transcript, with those of its sub-agents.
type Session struct {
	Host  string
	Items []Item
	// Skills is the catalog that the model was shown; nil if the transcript does not have it.
	Skills []event.Skill
	// Problems says what could not be read.
	Problems []string
}

// File is a transcript on disk.
type File struct {
	Path  string
	Bytes int64

	modified time.Time
}

const childFolder = "subagents"

// Find lists the transcripts in files and folders, oldest first. A sub-agent's is left to its parent's.
func Find(places []string) (files []File, err error) {
	seen := map[string]bool{}
	for _, place := range places {
		place, err = filepath.EvalSymlinks(place)
		if err != nil {
			return nil, err
		}
		err := filepath.WalkDir(place, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && path != place && entry.Name() == childFolder:
				return filepath.SkipDir
			case entry.IsDir(), seen[path], path != place && !isLog(path):
				return nil
			}
			info, err := entry.Info()
			if err == nil {
				seen[path], files = true, append(files, File{path, info.Size(), info.ModTime()})
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("there is no .jsonl or .jsonl.zstd file in %s", strings.Join(places, ", "))
	}
	slices.SortStableFunc(files, func(a, b File) int { return a.modified.Compare(b.modified) })
	return files, nil
}

func isLog(path string) bool {
	return filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(path, ".zstd"), ".zst")) == ".jsonl"
}

// Load reads a transcript, and those of its sub-agents where Claude Code keeps them.
func Load(path string) *Session {
	session := &Session{}
	session.load(path)
	children := filepath.Join(strings.TrimSuffix(path, ".jsonl"), childFolder)
	_ = filepath.WalkDir(children, func(child string, _ fs.DirEntry, err error) error { // Most sessions have none.
		if err == nil && isLog(child) {
			session.load(child)
		}
		return nil
	})
	slices.SortStableFunc(session.Items, func(a, b Item) int { return a.Time.Compare(b.Time) })
	return session
}

func (s *Session) load(path string) {
	file, _, err := textfile.Open(path)
	if err == nil {
		err = errors.Join(s.read(path, file), file.Close())
	}
	if failure, is := errors.AsType[*os.PathError](err); is {
		err = failure.Err
	}
	if err != nil {
		s.Problems = append(s.Problems, fmt.Sprintf("%s: %v", path, err))
	}
}

// format reads one host's lines.
type format interface{ line(text []byte) error }

func (s *Session) read(name string, from io.Reader) error {
	buffered := bufio.NewReader(from)
	from = buffered
	if start, _ := buffered.Peek(4); string(start) == "\x28\xb5\x2f\xfd" {
		decoder, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(event.MaxBytes))
		if err != nil {
			return err
		}
		defer decoder.Close()
		from = decoder
	}
	limited := &io.LimitedReader{R: from, N: MaxBytes + 1}
	lines := bufio.NewScanner(textfile.DecodeStream(limited))
	lines.Buffer(nil, event.MaxBytes)
	b := &builder{Session: s, file: name, calls: map[string]*call{}}
	var host format
	var bad []error
	for b.number = 1; lines.Scan(); b.number++ {
		text := bytes.TrimSpace(lines.Bytes())
		if host == nil {
			host = recognise(text, b)
		}
		if host == nil || len(text) == 0 {
			continue
		}
		if err := host.line(text); err != nil {
			bad = append(bad, fmt.Errorf("line %d: %w", b.number, err))
		}
	}
	b.endTurn()
	switch {
	case limited.N == 0:
		return fmt.Errorf("all past the limit of %d bytes", MaxBytes)
	case lines.Err() != nil:
		return fmt.Errorf("all from line %d: %w", b.number, lines.Err())
	case host == nil:
		return errUnknownFormat
	case len(bad) > 1:
		return fmt.Errorf("%d lines, the first being %w", len(bad), bad[0])
	}
	return errors.Join(bad...)
}

// recognise gives nil for a line that does not show whose transcript it is.
func recognise(text []byte, b *builder) format {
	var line struct {
		Type, SessionID, Cwd string
	}
	switch _ = json.Unmarshal(text, &line); {
	case line.Type == "session_meta":
		b.Host = "codex"
		return codexFormat{b}
	case line.Type == "session" && line.Cwd != "":
		b.Host = "dsh"
		return dshFormat{b}
	case line.SessionID != "" && line.Type != "":
		b.Host = "claude"
		return &claudeFormat{builder: b}
	}
	return nil
}
