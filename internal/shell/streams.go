package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/expand"
)

// stream is what is known of the bytes that flow through a pipe or into a file.
type stream struct {
	text string
	// files are passed through whole. They are only read if something runs them.
	files []string
	// unknown says that there is more, which only a run would show.
	unknown bool
	// stale says that it comes from a file that the line has since changed in an unknown way.
	stale bool
	// hasRunTimeParts says that text holds the source of some, as a here-document's may.
	hasRunTimeParts bool
	// found is the search whose paths the stream lists.
	found *search
	// isPipe says that the stream is given as a file name, as in <(…).
	isPipe bool
}

func (s *stream) isKnown() bool { return !s.unknown && len(s.files) == 0 }

// maxStreamFiles keeps a script that prints files in a loop from costing the square of its length.
const maxStreamFiles = 64

func (s *stream) add(more stream) {
	if s == nil {
		return
	}
	if len(s.text)+len(more.text) > MaxCommandBytes || len(s.files)+len(more.files) > maxStreamFiles {
		s.unknown = true
		return
	}
	s.text += more.text
	s.files = slices.Concat(s.files, more.files)
	s.unknown = s.unknown || more.unknown
	s.stale = s.stale || more.stale
	s.hasRunTimeParts = s.hasRunTimeParts || more.hasRunTimeParts
	if more.found != nil {
		s.found = more.found
	}
}

// print adds a call's output to its scope's, where that goes to a pipe or a file.
func (w *walker) print(c *invocation) {
	out := c.at.stdout
	if out != nil {
		before := len(out.text)
		defer func() { w.spend(len(out.text) - before) }()
	}
	switch {
	case out == nil || c.has(traitSilent) || c.has(traitFind) || c.has(traitChdir):
	case c.has(traitEchoes):
		out.add(echoed(c.operands))
	case c.has(traitFormats) && len(c.operands) > 0:
		// What follows the format is never an option, though it may start with a dash.
		out.add(formatted(c.words[slices.Index(c.words[1:], c.operands[0])+1:]))
	case c.has(traitPasses) && len(c.byRole[roleRead]) == 0:
		out.add(c.at.stdin)
	case c.has(traitPasses):
		for _, source := range c.byRole[roleRead] {
			out.add(w.streamOf(source, c.in))
		}
	case len(c.byRole[roleCommand]) == 0:
		out.add(stream{unknown: true})
	}
}

func echoed(words []word) stream {
	escapes, newline := false, "\n"
	for len(words) > 0 && len(words[0].text) > 1 && words[0].text[0] == '-' && strings.Trim(words[0].text[1:], "neE") == "" {
		escapes = escapes || strings.Contains(words[0].text, "e")
		if strings.Contains(words[0].text, "n") {
			newline = ""
		}
		words = words[1:]
	}
	joined := joinWords(words)
	if escapes {
		joined.text, _, _ = expand.Format(nil, joined.text, nil) // Without arguments it only undoes escapes, and cannot fail.
	}
	return stream{text: joined.text + newline, unknown: joined.dynamic}
}

// wideField is one that printf would fill with very many blanks.
var wideField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[-+ #]*\d{4}`) })

func formatted(words []word) stream {
	format, arguments := words[0].text, texts(words[1:])
	if fields := strings.Count(format, "%") - 2*strings.Count(format, "%%"); fields > 4*maxFields || (fields > 0 && wideField().MatchString(format)) {
		return stream{unknown: true}
	}
	isUnknown := joinWords(words).dynamic
	var out strings.Builder
	for {
		text, used, err := expand.Format(nil, format, arguments)
		if out.Len()+len(text) > MaxCommandBytes {
			return stream{text: out.String(), unknown: true}
		}
		out.WriteString(text)
		arguments, isUnknown = arguments[min(used, len(arguments)):], isUnknown || err != nil
		if used == 0 || len(arguments) == 0 || isUnknown {
			return stream{text: out.String(), unknown: isUnknown}
		}
	}
}

// streamOf is the content of the files that a word names.
func (w *walker) streamOf(source word, at *scope) (out stream) {
	if source.origin != nil && source.origin.isPipe {
		return *source.origin
	}
	if source.text == "-" || source.text == "/dev/stdin" {
		return at.stdin
	}
	for _, file := range w.locate(source, at) {
		out.stale = out.stale || w.fates[file.Path].changes > 0
		if content, written := w.result.Contents[file.Path]; written || file.Dynamic {
			if len(w.result.copied) > 0 {
				w.noteFileText(content)
			}
			out.add(stream{text: content, unknown: file.Dynamic})
		} else {
			out.add(stream{files: []string{file.Path}})
		}
	}
	return out
}

// readInto records an input redirect and gives the stream.
func (w *walker) readInto(source word, access File, at *scope) stream {
	access.Op = OpRead
	w.record(source, access, at)
	return w.streamOf(source, at)
}

// redirectOutput records an output redirect. The function that it gives takes what the statement printed.
func (w *walker) redirectOutput(target word, appends bool, at *scope) func(*stream) {
	files := w.record(target, File{Seq: w.nextSeq(), Op: OpWrite, Keeps: appends}, at)
	return func(printed *stream) { w.store(files, *printed, appends) }
}
