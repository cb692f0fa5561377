package frontmatter

import (
	"regexp"
	"slices"
	"strings"
)

type line struct {
	number int
	text   string
}

func numbered(text string, first int) (lines []line) {
	for whole := range strings.Lines(text) {
		lines = append(lines, line{first + len(lines), strings.TrimSuffix(whole, "\n")})
	}
	return lines
}

func joined(lines []line) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.text + "\n")
	}
	return text.String()
}

func (l line) indent() int   { return len(l.text) - len(strings.TrimLeft(l.text, " \t\u00a0")) }
func (l line) isBlank() bool { return strings.TrimSpace(l.text) == "" }

func (l line) isSkipped() bool {
	return l.isBlank() || strings.HasPrefix(strings.TrimSpace(l.text), "#")
}

func unindented(lines []line) []line {
	return slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.indent() > 0 })
}

// indentedAfter gives the lines that continue the first one, without comment lines.
func indentedAfter(lines []line) (following []line) {
	for _, l := range lines[1:] {
		if !l.isBlank() && l.indent() <= lines[0].indent() {
			break
		}
		if l.isBlank() || !l.isSkipped() {
			following = append(following, l)
		}
	}
	return following
}

// dedented takes the first key's indentation off every line.
func dedented(lines []line) []line {
	first := slices.IndexFunc(lines, func(l line) bool { return !l.isSkipped() })
	if first < 0 {
		return lines
	}
	margin := lines[first].text[:lines[first].indent()]
	lines = slices.Clone(lines)
	for i := range lines {
		lines[i].text = strings.TrimPrefix(lines[i].text, margin)
	}
	return lines
}

var keyLine = regexp.MustCompile(`^(?:([A-Za-z_][\w.-]*)|"([\w.-]+)"|'([\w.-]+)')[ \t\x{a0}]*:`)

// cutKey splits "key: value". A URL has no key.
func cutKey(text string) (key, value string, is bool) {
	match := keyLine.FindStringSubmatch(text)
	if match == nil || strings.HasPrefix(text[len(match[0]):], "//") {
		return "", "", false
	}
	return match[1] + match[2] + match[3], strings.TrimSpace(text[len(match[0]):]), true
}

// folded joins indented lines as YAML does, with a space. Other lines keep their breaks.
func folded(first string, following []line) string {
	var text strings.Builder
	text.WriteString(first)
	afterBlank := false
	for _, l := range following {
		switch {
		case l.indent() == 0 || l.isBlank():
			text.WriteString("\n")
		case !afterBlank:
			text.WriteString(" ")
		}
		text.WriteString(strings.TrimSpace(l.text))
		afterBlank = l.isBlank()
	}
	return strings.TrimSpace(text.String())
}
