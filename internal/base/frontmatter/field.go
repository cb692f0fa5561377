package frontmatter

import (
	"encoding/json"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Kind is the shape of a value.
type Kind string

// The shapes. An empty value is a Scalar.
const (
	Scalar Kind = "scalar"
	// List holds only scalars.
	List Kind = "list"
	// Nested is a mapping, or a list that holds more than scalars.
	Nested Kind = "nested"
)

// Field is one top-level key.
type Field struct {
	Key  string
	Line int
	Kind Kind
	// Text is a scalar, trimmed and without its quotes. For a bracketed value on one line it is that line's text.
	Text string

	items []string
	node  *yaml.Node
}

// Items gives a list's entries, or a scalar's comma-separated ones, trimmed and without the empty ones.
// A comma inside parentheses separates nothing.
func (f Field) Items() []string {
	text := f.Text
	if f.Kind != Scalar {
		// YAML splits [Agent(a, b)] in two. Only the line shows whether the comma had a space.
		text = strings.Join(f.items, ", ")
		if withoutSpaces(f.Text) == "["+withoutSpaces(text)+"]" {
			text = f.Text[1 : len(f.Text)-1]
		}
	}
	return splitOutsideParentheses(text, func(r rune) bool { return r == ',' || r == '，' || r == '\n' })
}

func withoutSpaces(text string) string { return strings.ReplaceAll(text, " ", "") }

// Words is Items, where a lone entry may also be several with spaces between them, as in "Read Bash(git log *)".
func (f Field) Words() []string {
	items := f.Items()
	if len(items) != 1 {
		return items
	}
	return splitOutsideParentheses(strings.ReplaceAll(items[0], " (", "("), unicode.IsSpace)
}

func splitOutsideParentheses(text string, separates func(rune) bool) (items []string) {
	depth := 0
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool {
		if r == '(' {
			depth++
		} else if r == ')' && depth > 0 {
			depth--
		}
		return depth == 0 && separates(r)
	}) {
		item = unquoted(strings.TrimSpace(item))
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// JSON gives a Nested value as JSON; "" if it has no such form.
func (f Field) JSON() string {
	var value any
	if f.Kind != Nested || f.node.Decode(&value) != nil {
		return ""
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

var closingQuotes = map[string]string{`"`: `"`, `'`: `'`, "“": "”", "‘": "’"}

// unquoted takes off quotes that YAML would not, as when the text holds more of them. It leaves `"a" or "b"` alone.
func unquoted(text string) string {
	for opening, closing := range closingQuotes {
		inner, opens := strings.CutPrefix(text, opening)
		inner, closes := strings.CutSuffix(inner, closing)
		before, after, _ := strings.Cut(inner, closing)
		if endsEarly := strings.TrimLeft(after, " ,") != after && !strings.HasSuffix(before, " "); opens && closes && !endsEarly {
			return strings.TrimSpace(inner)
		}
	}
	return text
}
