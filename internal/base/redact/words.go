package redact

import "strings"

// A word is an argument of a command, without its quotes.
type word struct {
	text   string
	pieces []piece
	// followsOption says that it may be the value of an option that the form does not list.
	followsOption bool
}

// A piece is a part of a word, as it stands in the text.
type piece struct {
	span
	// isLiteral is true in single quotes, where $ starts no variable.
	isLiteral bool
}

// quoteMarks include those of a command that stands in quotes itself.
var quoteMarks = []string{`'\''`, `'"'"'`, `\"`, `$'`, `"`, `'`}

const (
	maxWords            = 4096
	longestSubstitution = 256
	// maxReread is how many of a command's last quotes are searched for a command of their own, as in `docker exec mysql sh -c 'mysql …'`.
	maxReread = 4
)

// commandReader reads a command from the middle of any text: a line, a script, a string of another language.
type commandReader struct {
	text string
	at   int
	// quotes are where those so far start, and isOver says that the quotes around the command have closed.
	quotes []int
	isOver bool
}

// readCommand gives the words up to the end of a command, less comments and redirections.
// Another command may start at again.
func readCommand(text string, at int) (words []word, end, again int) {
	r := commandReader{text: text, at: at}
	for isTarget := false; !r.isOver && len(words) < maxWords; {
		r.at = skipBlanks(text, r.at)
		rest := text[r.at:]
		if sign := skip(rest, 0, isDigit); sign < len(rest) && isOneOf(rest[sign], "<>") && substitution(rest) == 0 || strings.HasPrefix(rest, "&>") {
			r.at, isTarget = skip(text, r.at+sign, func(c byte) bool { return isOneOf(c, "<>&") }), true
			continue
		}
		if rest == "" || isOneOf(rest[0], "#;&|()\r\n") {
			break
		}
		if next := r.word(); !isTarget && len(next.pieces) > 0 {
			words = append(words, next)
		}
		isTarget = false
	}
	if len(r.quotes) == 0 {
		return words, r.at, r.at
	}
	return words, r.at, r.quotes[max(0, len(r.quotes)-maxReread)]
}

// skipBlanks also passes the end of a line that the next one continues, in a POSIX shell or in PowerShell.
func skipBlanks(text string, at int) int {
	for {
		at = skip(text, at, isBlank)
		size := continuation(text[at:])
		if size == 0 {
			return at
		}
		at += size
	}
}

func continuation(text string) int {
	switch {
	case text == "" || !isOneOf(text[0], "\\`"):
	case strings.HasPrefix(text[1:], "\n"):
		return 2
	case strings.HasPrefix(text[1:], "\r\n"):
		return 3
	}
	return 0
}

func (r *commandReader) word() (w word) {
	start := r.at
	for !r.isOver && r.at < len(r.text) && (!isOneOf(r.text[r.at], " \t\r\n;&|()<>") || substitution(r.text[r.at:]) > 0) {
		from := r.at
		switch mark := quoteAt(r.text[from:]); {
		case continuation(r.text[from:]) > 0:
			r.at += continuation(r.text[from:])
		case mark != "":
			if quoted, is := r.quoted(mark, r.text[start:from]); is {
				w.pieces = append(w.pieces, quoted)
			}
		default:
			r.passBare()
			if last := len(w.pieces) - 1; last >= 0 && w.pieces[last].span[1] == from {
				w.pieces[last].span[1] = r.at
			} else if r.at > from {
				w.pieces = append(w.pieces, piece{span: span{from, r.at}})
			}
		}
	}
	var text strings.Builder
	for _, p := range w.pieces {
		text.WriteString(r.text[p.span[0]:p.span[1]])
	}
	w.text = text.String()
	return w
}

func quoteAt(text string) string {
	if isOneOf(text[0], `'"\$`) {
		for _, mark := range quoteMarks {
			if strings.HasPrefix(text, mark) {
				return mark
			}
		}
	}
	return ""
}

// passBare passes a character, an escape or a substitution.
func (r *commandReader) passBare() {
	rest := r.text[r.at:min(len(r.text), r.at+longestSubstitution)]
	switch {
	case rest[0] == '\\':
		r.at += min(2, len(rest))
	case substitution(rest) > 0:
		r.at += substitution(rest)
	case rest[0] == '`':
		size := strings.IndexAny(rest[1:], "`\n") + 1
		if r.isOver = size == 0 || rest[size] == '\n' || isOneOf(rest[1], " ;|)"); !r.isOver {
			r.at += size + 1
		}
	default:
		r.at++
	}
}

// substitution gives the length of the $(…) or <(…) that a text starts with, or 0.
func substitution(text string) int {
	if len(text) < 2 || text[1] != '(' || !isOneOf(text[0], "$<>") {
		return 0
	}
	for at, depth := 1, 0; at < min(len(text), longestSubstitution); at++ {
		switch text[at] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return 0
}

// quoted reads from one quote to the next, unless the first closes those around the command. The word so far is before.
func (r *commandReader) quoted(mark, before string) (p piece, is bool) {
	from, closing := r.at+len(mark), strings.TrimPrefix(mark, "$")
	// As in -d'…', and in '{"a":'$A'}'.
	opens := before == "" || strings.HasSuffix(before, "=") || len(before) == 2 && before[0] == '-' || strings.HasPrefix(before, mark)
	if r.isOver = from == len(r.text) || !opens && isOneOf(r.text[from], " \t\r\n;&|),]}>"); r.isOver {
		return p, false
	}
	to := from
	for ; to < len(r.text) && !strings.HasPrefix(r.text[to:], closing); to++ {
		if mark == `"` && r.text[to] == '\\' {
			to++
		} else if mark == `"` && r.text[to] == '$' {
			to += max(0, substitution(r.text[to:])-1)
		}
	}
	if r.isOver = to >= len(r.text); r.isOver {
		return p, false
	}
	r.quotes, r.at = append(r.quotes, r.at), to+len(closing)
	return piece{span{from, to}, closing[0] == '\''}, true
}

// secret gives where a part of the word stands in the text. One that starts with a variable is no secret.
func (w word) secret(from, to int) []span {
	if from >= to || w.text[from:to] == "-" {
		return nil
	}
	var found span
	passed := 0
	for _, p := range w.pieces {
		size := p.span[1] - p.span[0]
		if passed <= from && from < passed+size {
			if !p.isLiteral && isOneOf(w.text[from], "$`") || strings.HasPrefix(w.text[from:], "{}") || strings.HasPrefix(w.text[from:], "{{") {
				return nil
			}
			found[0] = p.span[0] + from - passed
		}
		if passed < to {
			found[1] = p.span[0] + min(size, to-passed)
		}
		passed += size
	}
	return []span{found}
}
