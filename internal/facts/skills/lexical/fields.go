package lexical

import (
	"iter"
	"regexp"
	"strings"
)

// field is a part of a skill's text. A word says more in some than in others.
type field int

const (
	fieldName field = iota
	fieldDescription
	// fieldPurpose is the title, the opening, the sections on when to use the skill, and its files' names and headings.
	fieldPurpose
	fieldBody
	// fieldReferral is what other skills say when they send the reader to this one.
	fieldReferral
	// fieldExcluded is what the skill says it is not for.
	fieldExcluded
	fieldCount
)

// passage is a piece of text, and the skill and field that it counts for.
type passage struct {
	skill int
	field field
	text  string
}

var (
	excludingHeading = regexp.MustCompile(`\bnot\b|n't|out of scope|non-goal|不适用|不要|何时不|不应|不使用`)
	purposeHeading   = regexp.MustCompile(`\bwhen\b|purpose|overview|trigger|use case|scope|goal|何时|适用|场景|触发|概述|时机|激活`)
	exclusions       = []string{"not for", "not use", "n't use", "not trigger", "n't trigger", "not intended", "never use", "not to use", "not invoke", "refuse", "不适用", "不要用", "不用于", "请勿", "不要触发"}
)

// reader sorts the sentences of each skill into fields.
type reader struct {
	// named holds the skills whose names cannot be taken for ordinary words.
	named map[string]int
	emit  func(passage)
}

func bareName(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }

func newReader(documents []Document, emit func(passage)) *reader {
	r := &reader{named: map[string]int{}, emit: emit}
	for i, document := range documents {
		if name := strings.ToLower(bareName(document.Name)); strings.Contains(name, "-") {
			r.named[name] = i
		}
	}
	return r
}

func (r *reader) read(skill int, document Document) {
	r.emit(passage{skill, fieldName, bareName(document.Name)})
	r.emit(passage{skill, fieldBody, strings.TrimSuffix(document.Name, bareName(document.Name))})
	r.emit(passage{skill, fieldPurpose, document.Resources})
	r.line(skill, fieldDescription, document.Description)
	section, fenced := fieldPurpose, false
	for block := range blocks(document.Body) {
		switch {
		case strings.HasPrefix(block, "```"):
			fenced = !fenced
		case fenced:
			r.emit(passage{skill, fieldBody, block})
		case strings.HasPrefix(block, "##"):
			section = sectionOf(strings.ToLower(block))
			r.emit(passage{skill, fieldBody, block})
		default:
			r.line(skill, section, block)
		}
	}
}

// blocks gives a Markdown text's lines, with those of a wrapped paragraph or list item joined.
func blocks(body string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, end, closed := 0, 0, false
		for line := range strings.Lines(body) {
			trimmed := strings.TrimSpace(line)
			alone := trimmed == "" || trimmed[0] == '#' || strings.HasPrefix(trimmed, "```")
			if closed || alone || strings.IndexByte("-*|123456789", trimmed[0]) >= 0 {
				if !yield(strings.TrimSpace(body[start:end])) {
					return
				}
				start = end
			}
			end, closed = end+len(line), alone
		}
		yield(strings.TrimSpace(body[start:]))
	}
}

func sectionOf(heading string) field {
	switch {
	case excludingHeading.MatchString(heading):
		return fieldExcluded
	case purposeHeading.MatchString(heading):
		return fieldPurpose
	}
	return fieldBody
}

// line files each sentence. One that names another skill describes that skill, and one that rules something out describes neither.
func (r *reader) line(skill int, section field, text string) {
	for text != "" {
		end := sentenceEnd(text)
		sentence, place := text[:end], section
		text = text[end:]
		lower := strings.ToLower(sentence)
		others := r.mentioned(lower, skill)
		for _, other := range others {
			r.emit(passage{other, fieldReferral, sentence})
		}
		if len(others) > 0 {
			place = fieldExcluded
		} else if cut := exclusionStart(lower); cut >= 0 {
			r.emit(passage{skill, place, lower[:cut]})
			sentence, place = lower[cut:], fieldExcluded
		}
		r.emit(passage{skill, place, sentence})
	}
}

func sentenceEnd(text string) int {
	for i, r := range text {
		if r == '。' || r == '；' {
			return i + len("。")
		}
		if (r == '.' || r == ';') && i+1 < len(text) && (text[i+1] == ' ' || text[i+1] == '\n') {
			return i + 1
		}
	}
	return len(text)
}

func exclusionStart(sentence string) int {
	for _, phrase := range exclusions {
		if at := strings.Index(sentence, phrase); at >= 0 {
			return at
		}
	}
	return -1
}

func (r *reader) mentioned(sentence string, except int) (skills []int) {
	if !strings.Contains(sentence, "-") {
		return nil
	}
	for word := range strings.FieldsFuncSeq(sentence, func(c rune) bool { return c != '-' && !isLetter(c) }) {
		if skill, named := r.named[word]; named && skill != except {
			skills = append(skills, skill)
		}
	}
	return skills
}
