package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// word is one argument after quoting and expansion, globs aside.
type word struct {
	// text keeps the source of any part that is only known at run time; then dynamic is true.
	text    string
	dynamic bool
	// glob is the word as a pattern, when it has unquoted wildcards.
	glob string
	// qualifier is zsh's, and isNarrowed says that the word picks fewer names than its glob does.
	qualifier  string
	isNarrowed bool
	// among is, for a match of a glob, File.Among.
	among string
	// origin is the output that the word stands for, as in $(find …) or <(echo …).
	origin *stream
	// status is the exit status that a variable holds.
	status *status
}

// maxFields bounds what one word may expand to. Past it the word counts as known only at run time.
const maxFields = 1024

// printed gives the words of a substitution whose output is known, as that of $(echo a b) is.
func (w word) printed() (words []word) {
	if w.origin == nil || w.origin.isPipe || !w.origin.isKnown() || len(w.origin.text) > maxPathBytes {
		return nil
	}
	for field := range strings.FieldsSeq(w.origin.text) {
		words = append(words, word{text: field})
	}
	return words
}

func texts(words []word) []string {
	out := make([]string, len(words))
	for i, w := range words {
		out[i] = w.text
	}
	return out
}

func joinWords(words []word) word {
	if len(words) == 1 {
		return words[0]
	}
	joined := word{text: strings.Join(texts(words), " ")}
	for _, w := range words {
		joined.dynamic = joined.dynamic || w.dynamic
	}
	return joined
}

// fields builds the words that one shell word expands to.
type fields struct {
	done       []word
	text, glob strings.Builder
	current    word
	open, wild bool
	// originText is the part that has the origin, which speaks for the word only if that is all of it.
	originText string
	// match is a part that a glob gave, of which the same holds.
	match word
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`)

func (f *fields) quoted(w word) {
	if w.among != "" {
		f.match = w
	}
	f.text.WriteString(w.text)
	if len(w.text) <= maxPathBytes {
		f.glob.WriteString(globEscaper.Replace(w.text))
	}
	f.open, f.current.dynamic = true, f.current.dynamic || w.dynamic
	if w.origin != nil {
		f.current.origin, f.originText = w.origin, w.text
	}
}

func (f *fields) unquoted(text string) {
	f.text.WriteString(text)
	f.glob.WriteString(strings.ReplaceAll(text, "{", `\{`))
	f.open, f.wild = true, f.wild || strings.ContainsAny(text, "*?[")
}

func (f *fields) end() {
	if f.open {
		f.current.text = f.text.String()
		if strings.TrimSuffix(f.current.text, "/") != f.originText {
			f.current.origin = nil
		}
		if strings.TrimSuffix(f.current.text, "/") == strings.TrimSuffix(f.match.text, "/") {
			f.current.among = f.match.among
		}
		if f.wild && !f.current.dynamic {
			f.current.glob = f.glob.String()
		}
		*f = fields{done: append(f.done, f.current)}
	}
}

// split adds the value of an unquoted expansion, cut at white space.
func (f *fields) split(w word) {
	if w.dynamic {
		f.quoted(w)
		return
	}
	if w.among != "" {
		f.match = w
	}
	for i, piece := range strings.Split(strings.NewReplacer("\t", " ", "\n", " ").Replace(w.text), " ") {
		if i > 0 {
			f.end()
		}
		if piece != "" {
			f.unquoted(piece)
		}
	}
}

func (b *bashWalker) words(list []*syntax.Word, at *scope) (out []word) {
	for _, w := range list {
		if w == nil || !b.spend(wordCost) {
			continue
		}
		if lit := w.Lit(); lit != "" && !strings.ContainsAny(lit, `\*?[{~`) {
			out = append(out, word{text: lit})
			continue
		}
		for _, variant := range braces(w) {
			expanded := b.expand(variant, true, at)
			if !b.spend(entryCost*len(variant.Parts)) || !b.spendOnWords(expanded...) {
				break
			}
			out = append(out, expanded...)
		}
	}
	return out
}

// joined expands a word that is not split, such as the value of an assignment.
func (b *bashWalker) joined(w *syntax.Word, at *scope) word {
	if w == nil {
		return word{}
	}
	return joinWords(b.expand(w, false, at))
}

// maxBraces bounds the braces of a word that is expanded.
const maxBraces = 64

func countBraces(w *syntax.Word) (count int) {
	for _, part := range w.Parts {
		if lit, is := part.(*syntax.Lit); is {
			count += strings.Count(lit.Value, "{") + strings.Count(lit.Value, ",")/maxFields
		}
	}
	return count
}

func braces(w *syntax.Word) []*syntax.Word {
	split := *w // SplitBraces changes its word, and a loop's body is walked again.
	if countBraces(w) > maxBraces || !syntax.SplitBraces(&split) {
		return []*syntax.Word{w}
	}
	var variants []*syntax.Word
	for variant, err := range expand.BracesSeq(nil, &split) {
		if err != nil || len(variants) == maxFields {
			return append(variants, w)
		}
		variants = append(variants, variant)
	}
	return variants
}

func (b *bashWalker) expand(w *syntax.Word, splits bool, at *scope) []word {
	var f fields
	for i, part := range w.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			b.literal(&f, p.Value, i == 0, at)
		case *syntax.SglQuoted:
			value := p.Value
			if p.Dollar {
				value, _, _ = expand.Format(nil, value, nil) // Without arguments it only undoes escapes, and cannot fail.
			}
			f.quoted(word{text: value})
		case *syntax.DblQuoted:
			b.doubleQuoted(&f, p, at)
		case *syntax.ExtGlob:
			f.extendedGlob(p, i == len(w.Parts)-1)
		default:
			for j, value := range b.expansion(part, at) {
				if b.err != nil {
					break
				}
				if j > 0 {
					f.end()
				}
				if splits {
					before := len(f.done)
					f.split(value)
					b.spend(wordCost * (len(f.done) - before))
				} else {
					f.quoted(value)
				}
			}
		}
	}
	f.end()
	return f.done
}

func (b *bashWalker) literal(f *fields, text string, startsWord bool, at *scope) {
	if startsWord && strings.HasPrefix(text, "~") {
		user, _, _ := strings.Cut(text, "/")
		home := b.expandTilde(user, at)
		f.quoted(word{text: home, dynamic: home == user})
		text = text[len(user):]
	}
	for text != "" {
		plain, escaped, _ := strings.Cut(text, `\`)
		f.unquoted(plain)
		text = escaped
		if text != "" {
			f.quoted(word{text: text[:1]})
			text = text[1:]
		}
	}
}

func (b *bashWalker) doubleQuoted(f *fields, quoted *syntax.DblQuoted, at *scope) {
	if len(quoted.Parts) == 0 {
		f.quoted(word{})
	}
	for _, part := range quoted.Parts {
		if lit, is := part.(*syntax.Lit); is {
			f.quoted(word{text: unescape(lit.Value, "$`\\\"")})
			continue
		}
		for i, value := range b.expansion(part, at) {
			if i > 0 {
				f.end()
			}
			f.quoted(value)
		}
	}
}

// unescape drops each backslash that stands before one of the special characters.
func unescape(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(special, text[i+1]) >= 0 {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

func (w *walker) expandTilde(text string, at *scope) string {
	home := joinWords(at.variables["HOME"])
	if home.text != "" && !home.dynamic && (text == "~" || strings.HasPrefix(text, "~/") || strings.HasPrefix(text, `~\`)) {
		return home.text + text[1:]
	}
	return text
}

// quote writes words in one fixed way, so that equal words give equal text.
func quote(words []word) string {
	quoted := make([]string, len(words))
	for i, w := range words {
		quoted[i] = w.text
		if w.text == "" || (!w.dynamic && strings.ContainsAny(w.text, " \t\n'\"\\$`;&|<>()#")) {
			quoted[i] = "'" + strings.ReplaceAll(w.text, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
