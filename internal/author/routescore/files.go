// Package routescore asks the engine how it would route prompts, and scores that against labels.
package routescore

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// MaxFileBytes limits a file of fixtures or of skills.
const MaxFileBytes = 64 << 20

// entry is one value of a file.
type entry struct {
	line int
	json json.RawMessage
}

// entriesOf reads a JSON array, or JSON values one after another.
func entriesOf(content []byte) (entries []entry, err error) {
	content = textfile.Decode(content)
	if bytes.IndexByte(content, 0) >= 0 {
		return nil, textfile.ErrZeroByte
	}
	if !utf8.Valid(content) {
		return nil, errors.New("the file is neither UTF-8 nor UTF-16; save it as UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	isArray := bytes.HasPrefix(bytes.TrimSpace(content), []byte("["))
	if isArray {
		_, _ = decoder.Token() // The bracket was just seen.
	}
	line, counted := 1, 0
	lineOfNext := func() int {
		start := len(content) - len(bytes.TrimLeft(content[decoder.InputOffset():], ", \t\r\n"))
		line, counted = line+bytes.Count(content[counted:start], []byte("\n")), start
		return line
	}
	for decoder.More() {
		next := entry{line: lineOfNext()}
		if err := decoder.Decode(&next.json); err != nil {
			return nil, fmt.Errorf("line %d: not valid JSON: %w", next.line, err)
		}
		entries = append(entries, next)
	}
	if isArray {
		if _, err := decoder.Token(); err != nil {
			return nil, errors.New("not valid JSON: the array is not closed")
		}
	}
	last := lineOfNext()
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("line %d: not valid JSON: there is more after the last entry", last)
	}
	return entries, nil
}

// Fixture is a labelled prompt. An empty Expect means that no skill fits.
type Fixture struct {
	ID, Prompt string
	Expect     []string
}

// ParseFixtures reads the plugin's format, {id, query, expect}, and {prompt, expect}. An entry with no such text is skipped.
func ParseFixtures(content []byte) (fixtures []Fixture, skipped int, err error) {
	entries, err := entriesOf(content)
	if err != nil {
		return nil, 0, err
	}
	for _, e := range entries {
		var written struct {
			ID, Expect    json.RawMessage
			Query, Prompt *string
		}
		_ = json.Unmarshal(e.json, &written) // Whatever has the wrong type stays empty.
		text := cmp.Or(written.Query, written.Prompt)
		if text == nil || *text == "" {
			skipped++
			continue
		}
		start := []rune(*text)
		fixture := Fixture{ID: string(start[:min(len(start), 12)]), Prompt: *text, Expect: []string{}}
		if written.ID != nil && json.Unmarshal(written.ID, &fixture.ID) != nil {
			fixture.ID = string(written.ID)
		}
		if lone := ""; json.Unmarshal(written.Expect, &lone) == nil {
			if lone != "" {
				fixture.Expect = []string{lone}
			}
		} else if written.Expect != nil && json.Unmarshal(written.Expect, &fixture.Expect) != nil {
			return nil, 0, fmt.Errorf(`line %d: "expect" must be a list of skill names`, e.line)
		}
		for i, name := range fixture.Expect {
			fixture.Expect[i] = strings.TrimSpace(norm.NFKC.String(name))
		}
		fixtures = append(fixtures, fixture)
	}
	if len(fixtures) == 0 {
		return nil, 0, errors.New(`no entry has a "prompt" or a "query"`)
	}
	return fixtures, skipped, nil
}

// Strangers lists the expected names that are not in the catalog. They can only be misses.
func Strangers(fixtures []Fixture, skills []event.Skill) (names []string) {
	var known []string
	for _, skill := range skills {
		known = append(known, skill.Name)
	}
	for _, fixture := range fixtures {
		for _, name := range fixture.Expect {
			if !has(known, name) && !has(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// ReadCatalog reads a folder of skills, or a file of {name, description, body or dir}.
// A body is laid out as a skill in the scratch folder, so that it is routed as an installed one is.
func ReadCatalog(path, scratch string) ([]event.Skill, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	var skills []event.Skill
	if paths.IsDir(path) {
		for _, skill := range catalog.ReadFolder(path) {
			skills = append(skills, event.Skill(skill))
		}
	} else if skills, err = readCatalogFile(path, scratch); err != nil {
		return nil, err
	}
	if len(skills) == 0 {
		return nil, fmt.Errorf("%s holds no skills", path)
	}
	return skills, nil
}

func readCatalogFile(path, scratch string) (skills []event.Skill, err error) {
	content, err := textfile.ReadBytes(path, MaxFileBytes)
	if err != nil {
		return nil, err
	}
	entries, err := entriesOf(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i, e := range entries {
		var written struct {
			event.Skill
			Body string
		}
		if json.Unmarshal(e.json, &written) != nil || written.Name == "" {
			return nil, fmt.Errorf(`%s: line %d: a skill needs a "name", and its "description", "body" and "dir" must be texts`, path, e.line)
		}
		if written.Dir != "" {
			written.Dir = paths.Expand(filepath.Dir(path), "", written.Dir)
		} else if written.Body != "" {
			written.Dir = filepath.Join(scratch, strconv.Itoa(i))
			manual := []byte("---\nlisted: true\n---\n" + written.Body)
			if err := errors.Join(os.Mkdir(written.Dir, 0o700), os.WriteFile(filepath.Join(written.Dir, "SKILL.md"), manual, 0o600)); err != nil {
				return nil, err
			}
		}
		skills = append(skills, written.Skill)
	}
	return skills, nil
}
