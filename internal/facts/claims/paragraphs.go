package claims

import (
	"regexp"
	"slices"
	"strings"
)

// paragraph is a part of an answer. A fenced block belongs to the paragraph before it.
type paragraph struct {
	text string
	// prose is text with its exempt parts masked, byte for byte.
	prose string
	// listsPlan says that its list items are things still to be done.
	listsPlan bool
	// closelyRead is how many of its bytes lie within the answer's closelyReadBytes.
	closelyRead int
}

// mask is no digit, letter or space, so the words on its two sides do not become neighbours.
const mask = "\x01"

func masked(text string) string { return strings.Repeat(mask, len(text)) }

var fence = lazy("^[ \t>]*(```+|~~~+)([^`]*)$")

func paragraphs(answer string) (found []paragraph) {
	var text, prose strings.Builder
	flush := func() {
		if text.Len() > 0 {
			found = append(found, paragraph{text: text.String(), prose: maskExempt(prose.String())})
		}
		text.Reset()
		prose.Reset()
	}
	open, ended := "", false
	for line := range strings.Lines(answer) {
		marks := fence().FindStringSubmatch(line)
		switch {
		case open != "" || marks != nil:
			if open == "" {
				open = marks[1]
			} else if marks != nil && strings.HasPrefix(marks[1], open) && strings.TrimSpace(marks[2]) == "" {
				open = ""
			}
			text.WriteString(line)
			prose.WriteString(masked(line[1:]) + "\n")
		case strings.TrimSpace(line) == "":
			ended = true
		default:
			if ended {
				flush()
			}
			ended = false
			text.WriteString(line)
			prose.WriteString(line)
		}
	}
	flush()
	return found
}

const (
	month    = `(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?`
	day      = `[0-3]?\d(?:st|nd|rd|th)?\b`
	pathPart = `[\w.@+~/\\-]`
)

// exemptions are tried only on a paragraph that holds one of their characters.
var exemptions = []struct {
	hint    string
	pattern func() *regexp.Regexp
}{
	{"`", lazy("```[^\n]*?```|``[^\n]*?``|`[^`\n]*`")},
	{"[", lazy(`\[(?:失败证据|failure)[:：][^\]\n]*\]|\[\^?\d+\]`)},
	{"/", lazy(`[a-z]+://[!-(*-~]+`)},
	{`/\`, lazy(`(?:^|[^\w/])((?:(?:\.{1,2}|~|[A-Za-z]:)[/\\]|/[A-Za-z_.])` + pathPart + `*[\w/](?::\d+(?:[:-]\d+)?)?)`)},
	{".", lazy(`\w` + pathPart + `*\.[a-z]\w{0,4}\b(?::\d+(?:[:-]\d+)?)?`)},
	{digits, lazy(`(?m)^[ \t>#*_-]*\(?(\d+(?:\.\d+)*(?:[.)][ *]|[、）]))`)},
	{"#", lazy(`(?m)^#+ +(\d+\.\d+ )|#\d+`)},
	{digits, lazy(`(?i)(?:\bversion|版本号?)[ :：=]*v?\d+(?:\.\d+)*|\b(?:utf|iso|rfc|sha|cve|gpt)-\d[\d.-]*`)},
	{digits, lazy(`\b(?:Python|Go|Node|Ruby|Rust|Java|PHP|Perl|TypeScript|Ubuntu|macOS|TLS|OAuth) \d+\.\d+\b`)},
	{"%", lazy(`100% (?:sure|certain|confident|safe|backwards?|compatible|equivalent)`)},
	{"种", lazy(`通过 ?\d+ ?种`)},
	{"年月", lazy(`\d{4} ?年(?: ?\d\d? ?月)?(?: ?\d\d? ?[日号])?|\d\d? ?月 ?\d\d? ?[日号]`)},
	{digits, lazy(`\b(?:` + day + ` ` + month + `(?:,? \d{4}\b)?|` + month + ` (?:\d{4}\b|` + day + `(?:, \d{4}\b)?))|\d{4}-\d\d-\d\dT[\d:.+Z-]+`)},
}

const digits = "0123456789"

var emphasis = strings.NewReplacer("*", " ", "__", "  ")

func maskExempt(text string) string {
	for _, exemption := range exemptions {
		if strings.ContainsAny(text, exemption.hint) {
			text = maskMatches(text, exemption.pattern())
		}
	}
	return emphasis.Replace(text)
}

// maskMatches masks each match, or only its group if one took part.
func maskMatches(text string, pattern *regexp.Regexp) string {
	result := []byte(text)
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		if group := slices.IndexFunc(match[2:], func(at int) bool { return at >= 0 }); group >= 0 {
			match = match[2+group:]
		}
		copy(result[match[0]:], masked(text[match[0]:match[1]]))
	}
	return string(result)
}
