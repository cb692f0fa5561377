// Package frontmatter reads the block between --- lines at the head of a Markdown file, as people write it.
//
// Real files are often not YAML, and hosts differ in what they make of those. So besides its own reading,
// a Document lists the keys that another reader could find, and leniency hides nothing.
package frontmatter

import (
	"slices"
	"strings"
)

// The limits of the front matter. Past one, the Document is TooLarge.
const (
	MaxBytes  = 256 << 10
	MaxFields = 500
)

// State says whether a file has front matter.
type State string

// The states. Only a Present document has fields.
const (
	Present  State = "present"
	Absent   State = "absent"
	Unclosed State = "unclosed"
	TooLarge State = "tooLarge"
)

// Document is a file's front matter and the text after it. Lines count from the file's first, which is 1.
type Document struct {
	State State
	// Fields are the top-level keys in order, repeated and merged ones too.
	Fields []Field
	// Hidden are the keys that another reader could find where this one sees text.
	Hidden []Field
	// Stray lists the lines that belong to no field.
	Stray []int
	// Loose lists, for each description that runs on over lines that are not indented, the first of them.
	Loose []int
	Body  string
}

// Field gives the last field of a key; the zero Field if there is none.
func (d *Document) Field(key string) Field {
	for _, field := range slices.Backward(d.Fields) {
		if field.Key == key {
			return field
		}
	}
	return Field{}
}

// Text gives a top-level key's value; "" if it is absent.
func (d *Document) Text(key string) string { return d.Field(key).Text }

const fence = "---"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Read takes front matter as YAML, and key by key where it is not valid YAML. A file without any is all body.
func Read(content string) *Document {
	content = lineEnds.Replace(strings.TrimLeft(content, "\uFEFF"))
	d := &Document{State: Absent, Body: content}
	opened := strings.TrimLeft(content, " \t\n")
	opening, rest, _ := strings.Cut(opened, "\n")
	if !isFence(opening) {
		return d
	}
	first := 2 + strings.Count(content[:len(content)-len(opened)], "\n")
	head, closing, body := cutAtLine(rest, isFence)
	switch {
	case closing == "":
		d.State = Unclosed
		return d
	case len(head) > MaxBytes:
		return &Document{State: TooLarge, Body: body}
	}
	d.State, d.Body = Present, body
	lines := numbered(head, first)
	d.readHead(lines)
	if closing != fence {
		// A reader that wants the bare fence goes on to the next one.
		if more, bare, _ := cutAtLine(body, func(text string) bool { return text == fence }); bare != "" && len(more) <= MaxBytes {
			d.hide(unindented(numbered(more, first+len(lines)+1)))
		}
	}
	if len(d.Fields)+len(d.Hidden)+len(d.Stray) > MaxFields {
		return &Document{State: TooLarge, Body: body}
	}
	return d
}

func isFence(text string) bool { return strings.TrimRight(text, " \t\u00a0") == fence }

// cutAtLine splits text around the first line that fits; found is "" if none does.
func cutAtLine(text string, fits func(string) bool) (before, found, after string) {
	offset := 0
	for whole := range strings.Lines(text) {
		if bare := strings.TrimSuffix(whole, "\n"); fits(bare) {
			return text[:offset], bare, text[offset+len(whole):]
		}
		offset += len(whole)
	}
	return text, "", ""
}

func (d *Document) readHead(lines []line) {
	fields, isYAML := readYAML(lines)
	if !isYAML {
		d.readEntries(dedented(lines))
		return
	}
	d.Fields = fields
	// A quoted or bracketed value may run over lines that a line-by-line reader takes for keys.
	d.hide(unindented(dedented(lines)))
}

// hide notes the keys that lines could be taken to have, other than those that were read there.
func (d *Document) hide(lines []line) {
	for _, l := range lines {
		if !strings.ContainsAny(l.text, ":?{") || len(d.Hidden) > MaxFields {
			continue
		}
		for text := range strings.FieldsFuncSeq(l.text, isUnusualBreak) {
			for _, key := range possibleKeys(strings.TrimSpace(text)) {
				if !slices.ContainsFunc(d.Fields, func(f Field) bool { return f.Key == key && f.Line == l.number }) {
					d.Hidden = append(d.Hidden, Field{Key: key, Line: l.number})
				}
			}
		}
	}
}

// isUnusualBreak is true for what only some readers take for the end of a line.
func isUnusualBreak(r rune) bool { return r == '\u0085' || r == '\u2028' || r == '\u2029' }

func possibleKeys(text string) (keys []string) {
	if key, _, is := cutKey(text); is {
		return []string{key}
	}
	fields, _ := readYAML([]line{{text: text}})
	for _, field := range fields {
		keys = append(keys, field.Key)
	}
	return keys
}
