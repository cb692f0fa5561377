package facts

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/facts/change"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

func init() {
	register(kind[linesNeed, linesFact]{
		name: "lines", provide: findLines, Traits: Traits{Replayable: true, MustBeKnown: true},
		open: openWith(func(need linesNeed) (string, error) { return need.Path, nil }),
		lookedFor: func(need linesNeed, short func(string) string) string {
			return fmt.Sprintf("a line that matches `%s` among those that the call changes in %s", cmp.Or(need.Adds, need.Removes), short(need.Path))
		},
		found: func(_ linesNeed, fact linesFact) string { return cmp.Or(fact.Added, fact.Removed, "none") },
	})
}

// linesQuery has RE2 patterns. One may be empty.
type linesQuery struct{ Adds, Removes string }

// linesNeed asks about the lines that the call about to run adds to a file, and removes from it.
type linesNeed struct {
	Path string
	linesQuery
}

// linesFact says where the first such lines are. Where a finding has one of these texts in parentheses, the reply quotes the line there.
type linesFact struct {
	Added   string `json:"added,omitempty"`
	Removed string `json:"removed,omitempty"`
}

// matchingLines gives, for each file, the added lines that match one pattern and the removed ones that match the other.
func matchingLines(ctx context.Context, reader *change.Reader, files []change.File, query linesQuery) ([]change.Difference, error) {
	all := make([]change.Difference, len(files))
	for side, source := range []string{query.Adds, query.Removes} {
		if source == "" {
			continue
		}
		pattern, err := regexp.Compile(source)
		if err != nil {
			return nil, err
		}
		differences, err := reader.Differences(ctx, files, pattern)
		if err != nil {
			return nil, err
		}
		for i, difference := range differences {
			if side == 0 {
				all[i].Added = difference.Added
			} else {
				all[i].Removed = difference.Removed
			}
		}
	}
	return all, nil
}

// cite gives the places of a file's first lines, and keeps their text for the reply.
func (s *Source) cite(path string, difference change.Difference) (fact linesFact) {
	if len(difference.Added) > 0 {
		fact.Added = s.keepQuote(path, "", difference.Added[0])
	}
	if len(difference.Removed) > 0 {
		fact.Removed = s.keepQuote(path, ", as it was", difference.Removed[0])
	}
	return fact
}

func (s *Source) keepQuote(path, when string, line change.Line) (place string) {
	place = path + when
	if line.Number > 0 {
		place = fmt.Sprintf("%s:%d%s", path, line.Number, when)
	}
	if line.Excerpt != "" {
		s.quotes = append(s.quotes, "("+place+")", "("+place+": `"+terminal.Safe(line.Excerpt)+"`)")
	}
	return place
}

// Quote puts the lines that facts have found into a text that cites them. Such a text is for the reply, and not for the ledger.
func (s *Source) Quote(text string) string {
	if s.quotes == nil {
		return text
	}
	return strings.NewReplacer(s.quotes...).Replace(text)
}

func findLines(ctx context.Context, s *Source, need linesNeed) (linesFact, error) {
	writes := s.Input.Writes
	if s.Input.Followed != nil {
		writes = slices.Concat(writes, s.Input.Followed.Writes)
	}
	path := s.resolve(need.Path)
	// A file that is renamed brings its lines along, so the other end counts too.
	var own, others []change.File
	for _, access := range writes {
		switch isOwn := access.Path == path; {
		case access.Op == shell.OpAttribute || access.Op == shell.OpMkdir || access.IsDir || access.Dynamic:
		case isOwn:
			own = []change.File{s.writtenFile(access)}
		case len(writes) <= maxRenames && !s.Past:
			others = append(others, s.writtenFile(access))
		}
	}
	if own == nil {
		return linesFact{}, nil
	}
	differences, err := matchingLines(ctx, &s.reader, append(own, others...), need.linesQuery)
	if err != nil {
		return linesFact{}, err
	}
	file, difference := own[0], differences[0]
	switch isEdit := file.Was[0].Text != nil; {
	case isEdit:
		// The numbers are those of the edit's own lines.
		for _, lines := range [][]change.Line{difference.Added, difference.Removed} {
			for i := range lines {
				lines[i].Number = 0
			}
		}
	case s.Past && (difference.Added != nil || need.Removes != ""):
		return linesFact{}, errPast
	}
	return s.cite(file.Path, difference), nil
}

// maxRenames bounds the writes among which the other end of a rename is looked for.
const maxRenames = 64

// writtenFile gives a file as it is, and as the call would leave it.
func (s *Source) writtenFile(access input.File) change.File {
	file := change.File{Path: cmp.Or(access.Rel, access.Path), Op: change.Edit, Was: []change.Version{{Disk: access.Real}}}
	if !access.Exists || s.Past {
		file.Op, file.Was = change.Create, []change.Version{{}}
	}
	switch {
	case access.Op != shell.OpWrite:
		file.Op = change.Delete
	case s.Input.Shell == nil:
		s.applyTool(&file, access.Path)
	case s.Past && access.Keeps:
		// Its contents have today's lines among them.
		file.Now, file.Was[0].Disk = s.leftIn(access.Path), access.Real
	default:
		file.Now = s.leftIn(access.Path)
	}
	// Of a copy, only the content of one of the project's own files is looked at.
	if _, isInside := paths.Rel(access.Checkout, paths.Real(access.From)); file.Now.Unknown && access.From != "" && access.Checkout != "" && isInside {
		file.Now = change.Version{Disk: access.From}
	}
	return file
}

// applyTool fills in what a file tool writes. An edit that does not fit the file to the letter is judged by its own text, as a host may still apply it.
func (s *Source) applyTool(file *change.File, path string) {
	var before, after strings.Builder
	isEdit := true
	for _, given := range s.Event.Tool.Changes {
		switch {
		case paths.Expand(s.Input.Cwd, s.Input.Home, given.Path) != path:
		case given.Content != nil:
			isEdit, file.Now.Text = false, given.Content
		case given.Old != nil && given.New != nil:
			before.WriteString(*given.Old + "\n")
			after.WriteString(*given.New + "\n")
		case given.New != nil:
			after.WriteString(*given.New + "\n")
		}
	}
	written, err := s.written(path)
	present, _ := textfile.Read(path, maxTextBytes) // Without it, the edit does not fit.
	switch {
	case err == nil && (!isEdit || before.Len() == 0 || s.editsFit(path, present)):
		file.Now.Text = &written
	case isEdit && after.Len() > 0:
		file.Now.Text, file.Was = new(after.String()), []change.Version{{Text: new(before.String())}}
	case file.Now.Text == nil:
		file.Now.Unknown = true
	}
}
