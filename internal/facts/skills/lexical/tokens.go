package lexical

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// token is one word of a text.
type token struct {
	// word is as it was written, in lower case.
	word string
	// terms are what it may be indexed under: its stem, or a Chinese word's English and then that word.
	terms []string
	// guess marks one or two Chinese characters, which need not be a word.
	guess bool
	// extra marks another reading of the words around it, such as "finetune" for "fine-tune".
	extra bool
	// opens marks the first word of a clause.
	opens bool
	// proper marks a word with a capital that its place does not explain: the name of a product or a format.
	proper bool
	// aside marks a word of a request's circumstances, as in "a PRD for the onboarding flow".
	aside bool
	// sentence counts the sentences before it.
	sentence int
}

// tokenizer remembers stems, which are most of the cost of indexing. It is for one goroutine.
type tokenizer struct {
	*dictionary
	known  map[string][]string
	tokens []token
	opens  bool
	// begun is false until a sentence has had a word.
	begun bool
	// aside and sentence are the next token's.
	aside    bool
	sentence int
	// followUps counts the text's words that carry on from an earlier turn.
	followUps int
}

func newTokenizer() *tokenizer { return &tokenizer{dictionary: words(), known: map[string][]string{}} }

func isHan(r rune) bool { return r >= 0x2E80 && unicode.Is(unicode.Han, r) }

func isLetter(r rune) bool { return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !isHan(r) }

func runOf(text string, is func(rune) bool) (run, rest string) {
	for i, r := range text {
		if !is(r) {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

// split gives a text's words, without stop words. The result is good until the next call.
func (t *tokenizer) split(text string) []token {
	*t = tokenizer{dictionary: t.dictionary, known: t.known, tokens: t.tokens[:0], opens: true}
	text = norm.NFKC.String(text)
	for text != "" {
		var run string
		switch r, size := utf8.DecodeRuneInString(text); {
		case isHan(r):
			run, text = runOf(text, isHan)
			t.chinese(run)
		case isLetter(r):
			run, text = runOf(text, isLetter)
			text = t.latin(run, text)
		default:
			text = text[size:]
			if strings.ContainsRune(".,;:!?\n|。、", r) && (r != '.' || text == "" || text[0] <= ' ') {
				t.endClause(r)
			}
		}
	}
	return t.tokens
}

func (t *tokenizer) endClause(mark rune) {
	t.opens, t.aside, t.begun = true, false, t.begun && (mark == ',' || mark == ';')
	if !strings.ContainsRune(",:、", mark) {
		t.sentence++
	}
}

func (t *tokenizer) add(next token) {
	next.aside, next.sentence = t.aside, t.sentence
	if !next.extra {
		next.opens, t.opens = t.opens, false
	}
	t.tokens = append(t.tokens, next)
}

// skip notes a word that makes no token.
func (t *tokenizer) skip(word string) {
	if t.followUp[word] {
		t.followUps++
	}
}

// maxWordBytes leaves out hashes and encoded data.
const maxWordBytes = 40

func (t *tokenizer) addWord(written string, extra bool) {
	terms, known := t.known[written]
	word := strings.ToLower(written)
	if !known {
		if !t.stop[word] && len(word) <= maxWordBytes {
			terms = []string{stem(word)}
		}
		t.known[written] = terms
	}
	switch word {
	case "for", "after", "since", "already", "so", "because", "not", "no", "without", "instead", "rather":
		t.aside = true
	case "and", "but":
		t.aside = false
	}
	if terms == nil {
		t.skip(word)
	} else {
		t.add(token{word: word, terms: terms, extra: extra, proper: word != written && (t.begun || !strings.HasSuffix(word, written[1:]))})
	}
	t.begun = true
}

// latin adds a word and its other readings, and gives the text that is left.
func (t *tokenizer) latin(word, rest string) string {
	if len(word) == 1 && (strings.HasPrefix(rest, "++") || strings.HasPrefix(rest, "#")) {
		// C++ and C#, as skill names spell them.
		t.addWord(word+map[byte]string{'+': "pp", '#': "sharp"}[rest[0]], false)
		return rest
	}
	t.addWord(word, false)
	start := 0
	for i := 1; i < len(word); i++ {
		if isLower(word[i-1]) && isUpper(word[i]) && i-start > 2 {
			t.addWord(word[start:i], true)
			start = i
		}
	}
	if start > 0 {
		t.addWord(word[start:], true)
	}
	if rest != "" && strings.IndexByte("-./_", rest[0]) >= 0 {
		if next, _ := runOf(rest[1:], isLetter); next != "" {
			t.addWord(word+next, true)
		}
	}
	return rest
}

func isLower(b byte) bool { return 'a' <= b && b <= 'z' }
func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }

// chinese takes the longest known word at each place. What lies between known words becomes characters and pairs of them.
func (t *tokenizer) chinese(run string) {
	var starts []int
	for i := range run {
		starts = append(starts, i)
	}
	count := len(starts)
	starts = append(starts, len(run))
	for i := 0; i < count; {
		length := min(t.longest, count-i)
		for length > 0 && !t.isEntry(run[starts[i]:starts[i+length]]) {
			length--
		}
		if length > 0 {
			t.addChinese(run[starts[i]:starts[i+length]])
		} else if i+2 <= count && !t.stop[run[starts[i+1]:starts[i+2]]] {
			pair := run[starts[i]:starts[i+2]]
			t.add(token{word: pair, terms: []string{pair}, guess: true, extra: i+3 <= count && t.isEntry(run[starts[i+1]:starts[i+3]])})
		}
		if length == 0 {
			char := run[starts[i]:starts[i+1]]
			t.add(token{word: char, terms: []string{char}, guess: true, extra: true})
		}
		i += max(length, 1)
	}
}

func (t *tokenizer) isEntry(word string) bool {
	return t.stop[word] || t.common[word] || t.glossary[word] != nil
}

func (t *tokenizer) addChinese(word string) {
	phrase := t.glossary[word]
	if t.stop[word] {
		t.skip(word)
	} else if phrase == nil {
		t.add(token{word: word, terms: []string{word}})
	}
	for _, place := range phrase {
		if len(phrase) == 1 {
			place = append(slices.Clip(place), word)
		}
		t.add(token{word: word, terms: place})
	}
}

func isNumber(word string) bool { return strings.Trim(word, "0123456789") == "" }
