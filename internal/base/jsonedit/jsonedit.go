// Package jsonedit changes one value of a JSON file that people also edit, and leaves every other byte as it is:
// order, spacing, comments and line ends.
package jsonedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// File is JSON text, with comments and trailing commas allowed. Places in it are JSON Pointers.
type File struct {
	text []byte
	tree hujson.Value
}

// maxBrackets bounds the nesting, since the parser recurses.
const maxBrackets = 100_000

// Parse reads UTF-8 text.
func Parse(text []byte) (*File, error) {
	f := &File{}
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxBrackets {
		return f, fmt.Errorf("it has more than %d lists and objects", maxBrackets)
	}
	return f, f.reset(text)
}

func (f *File) reset(text []byte) (err error) {
	// The newline ends a comment on the last line, and is in no value.
	f.text = text
	f.tree, err = hujson.Parse(append(slices.Clip(text), '\n'))
	return err
}

// Bytes is the text as it now stands.
func (f *File) Bytes() []byte { return f.text }

// Get decodes the value at a place, and reports whether there is one.
func (f *File) Get(pointer string, into any) (bool, error) {
	value := f.tree.Find(pointer)
	if value == nil {
		return false, nil
	}
	standard := value.Clone()
	standard.Standardize()
	return true, json.Unmarshal(standard.Pack(), into)
}

// HasTrailingComma reports whether a comma ends any list or object.
func (f *File) HasTrailingComma() bool {
	for value := range f.tree.All() {
		// The parser sets AfterExtra on a last entry only if a comma follows it.
		switch v := value.Value.(type) {
		case *hujson.Object:
			if n := len(v.Members); n > 0 && v.Members[n-1].Value.AfterExtra != nil {
				return true
			}
		case *hujson.Array:
			if n := len(v.Elements); n > 0 && v.Elements[n-1].AfterExtra != nil {
				return true
			}
		}
	}
	return false
}

// RepeatedKeys lists the keys that the object at a place has more than once. Other parsers take the last, and this one the first.
func (f *File) RepeatedKeys(pointer string) (repeated []string) {
	value := f.tree.Find(pointer)
	if value == nil {
		return nil
	}
	if object, is := value.Value.(*hujson.Object); is {
		seen := map[string]bool{}
		for _, member := range object.Members {
			name, _ := member.Name.Value.(hujson.Literal)
			if seen[name.String()] {
				repeated = append(repeated, name.String())
			}
			seen[name.String()] = true
		}
	}
	return repeated
}

func split(pointer string) (parent, key string) {
	slash := strings.LastIndexByte(pointer, '/')
	return pointer[:slash], strings.NewReplacer("~1", "/", "~0", "~").Replace(pointer[slash+1:])
}

// Set replaces the value at a place, or adds it at the end of its object. The key "-" appends to an array.
// Missing parents are created.
func (f *File) Set(pointer string, value any) error {
	if old := f.tree.Find(pointer); old != nil {
		encoded, err := f.encode(value, f.indentAt(old.StartOffset))
		if err != nil {
			return err
		}
		return f.splice(old.StartOffset, old.EndOffset, encoded)
	}
	parentPointer, key := split(pointer)
	parent := f.tree.Find(parentPointer)
	switch {
	case parent == nil && key == "-":
		return f.Set(parentPointer, []any{value})
	case parent == nil:
		return f.Set(parentPointer, map[string]any{key: value})
	case key == "-" && parent.Value.Kind() == '[':
		return f.appendTo(parent, "", value)
	case key != "-" && parent.Value.Kind() == '{':
		return f.appendTo(parent, string(hujson.String(key))+": ", value)
	}
	wanted := "an object"
	if key == "-" {
		wanted = "a list"
	}
	return fmt.Errorf("%s is not %s", cmp.Or(parentPointer, "its content"), wanted)
}

// SetAll is Set for places of which none lies in another. It replaces the values that are there in one pass.
func (f *File) SetAll(values map[string]any) error {
	var present, absent []string
	olds := map[string]*hujson.Value{}
	for _, pointer := range slices.Sorted(maps.Keys(values)) {
		olds[pointer] = f.tree.Find(pointer)
		if olds[pointer] == nil {
			absent = append(absent, pointer)
		} else {
			present = append(present, pointer)
		}
	}
	slices.SortFunc(present, func(a, b string) int { return olds[a].StartOffset - olds[b].StartOffset })
	var text []byte
	done := 0
	for _, pointer := range present {
		old := olds[pointer]
		encoded, err := f.encode(values[pointer], f.indentAt(old.StartOffset))
		if err != nil {
			return err
		}
		text = append(append(text, f.text[done:old.StartOffset]...), encoded...)
		done = old.EndOffset
	}
	err := f.reset(append(text, f.text[done:]...))
	for _, pointer := range absent {
		if err == nil {
			err = f.Set(pointer, values[pointer])
		}
	}
	return err
}

// span is the text of one member or element.
type span struct{ start, end, valueStart int }

func children(parent *hujson.Value) (spans []span) {
	switch v := parent.Value.(type) {
	case *hujson.Object:
		for _, member := range v.Members {
			spans = append(spans, span{member.Name.StartOffset, member.Value.EndOffset, member.Value.StartOffset})
		}
	case *hujson.Array:
		for _, element := range v.Elements {
			spans = append(spans, span{element.StartOffset, element.EndOffset, element.StartOffset})
		}
	}
	return spans
}

func (f *File) appendTo(parent *hujson.Value, label string, value any) error {
	outer := f.indentAt(parent.StartOffset)
	spans := children(parent)
	indent := outer + f.unit()
	if len(spans) > 0 && bytes.Contains(f.text[parent.StartOffset:spans[0].start], []byte("\n")) {
		indent = f.indentAt(spans[0].start)
	}
	encoded, err := f.encode(value, indent)
	if err != nil {
		return err
	}
	entry := f.newline() + indent + label + encoded
	if len(spans) == 0 {
		start, end := parent.StartOffset+1, parent.EndOffset-1
		return f.splice(start, end, strings.TrimRight(string(f.text[start:end]), blanks)+entry+f.newline()+outer)
	}
	if !bytes.Contains(f.text[parent.StartOffset:parent.EndOffset], []byte("\n")) && !strings.Contains(encoded, "\n") {
		entry = " " + label + encoded
	}
	// A comment at the end of the last entry's line stays with that entry.
	end := spans[len(spans)-1].end
	switch remark := lineRemark.FindSubmatch(f.text[end:parent.EndOffset]); {
	case remark == nil:
		return f.splice(end, end, ","+entry)
	case len(remark[1]) > 0:
		return f.splice(end, end+len(remark[0]), string(remark[0])+entry+",")
	default:
		return f.splice(end, end+len(remark[0]), ","+string(remark[0])+entry)
	}
}

const blanks = " \t\r\n"

var lineRemark = regexp.MustCompile(`^(,?)[ \t]*//[^\n]*[^\r\n]`)

// Remove takes out the value at a place, undoing the Set that added it.
func (f *File) Remove(pointer string) error {
	value := f.tree.Find(pointer)
	if value == nil {
		return nil
	}
	parentPointer, _ := split(pointer)
	parent := f.tree.Find(parentPointer)
	spans := children(parent)
	i := slices.IndexFunc(spans, func(s span) bool { return s.valueStart == value.StartOffset })
	start, end := spans[i].start, spans[i].end
	// The entry goes with its own line's comment and the blanks before it. Other comments stay.
	rest := entryEnd.FindSubmatch(f.text[end:parent.EndOffset])
	hasComma, after := len(rest[1]) > 0, end+len(rest[0])
	from := parent.StartOffset + 1
	if i > 0 {
		from = spans[i-1].end
	}
	before, following := string(f.text[from:start]), string(f.text[after:parent.EndOffset-1])
	kept, isLast := strings.TrimRight(before, blanks), i+1 == len(spans)
	switch {
	case !hasComma && (!isLast || strings.Contains(following, ",")), i > 0 && !strings.HasPrefix(before, ","):
		return f.removeWithComments(parent, spans, i) // Its commas stand apart from the entries.
	case len(spans) == 1 && kept == "" && strings.Trim(following, blanks) == "":
		return f.splice(from, parent.EndOffset-1, "")
	case !strings.HasPrefix(following, f.newline()) && (kept != "," || !isLast):
		kept, after = before, after+len(following)-len(strings.TrimLeft(following, " \t"))
	}
	if !hasComma {
		kept = strings.TrimPrefix(kept, ",")
	}
	return f.splice(from, after, kept)
}

var entryEnd = regexp.MustCompile(`^(,?)(?:[ \t]*//[^\n]*[^\r\n])?`)

func (f *File) removeWithComments(parent *hujson.Value, spans []span, i int) error {
	switch {
	case i+1 < len(spans):
		return f.splice(spans[i].start, spans[i+1].start, "")
	case i > 0:
		return f.splice(spans[i-1].end, spans[i].end, "")
	}
	return f.splice(parent.StartOffset+1, parent.EndOffset-1, "")
}

func (f *File) splice(start, end int, text string) error {
	return f.reset(slices.Concat(f.text[:start], []byte(text), f.text[end:]))
}

func (f *File) encode(value any, indent string) (string, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(indent, f.unit())
	err := encoder.Encode(value)
	encoded := strings.TrimSpace(out.String())
	if !strings.Contains(encoded, "\n") {
		return encoded, err
	}
	return strings.ReplaceAll(encoded, "\n", f.newline()), err
}

func (f *File) newline() string {
	if bytes.Contains(f.text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// indentAt is the indentation of the line that holds an offset.
func (f *File) indentAt(offset int) string {
	line := f.text[bytes.LastIndexByte(f.text[:offset], '\n')+1:]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// unit is the file's own step of indentation.
func (f *File) unit() string {
	if spans := children(&f.tree); len(spans) > 0 && f.indentAt(spans[0].start) != "" {
		return f.indentAt(spans[0].start)
	}
	return "  "
}
