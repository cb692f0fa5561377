package shell

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// Message is what a call gives as the message of a commit, a tag or a pull request.
type Message struct {
	// Text is what the line spells out. Each Unknown in it is a part that only a run would tell, and each Elsewhere one of Sources.
	Text    string          `json:"text"`
	Sources []MessageSource `json:"sources,omitempty"`
}

// MessageSource is a file, or a commit whose message is taken.
type MessageSource struct {
	File   string `json:"file,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// The characters that stand for text which is not at hand.
const (
	Unknown   = "\uFFFC"
	Elsewhere = "\uFFF9"
)

var runTimeParts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s)\\$\\(\\(.*?\\)\\)|\\$\\((?:[^()]|\\([^()]*\\))*\\)|\\$\\{[^}]*\\}|\\$(?:env:)?[\\w@*#?!$]+|`[^`]*`")
})

// MaskRunTime puts Unknown in place of the source of each part that only a run would tell.
func MaskRunTime(text string) string { return runTimeParts().ReplaceAllLiteralString(text, Unknown) }

// QuoteWord writes a text as one word of a command.
func QuoteWord(text string) string {
	quoted, err := syntax.Quote(text, syntax.LangBash)
	if err != nil {
		return Line(nil, []string{text})
	}
	return quoted
}

// messageRow is a line of messages.txt.
type messageRow struct {
	// words holds the choices for the program and each sub-command.
	words   [][]string
	options map[string]messageOption
	edits   bool
}

type messageOption struct {
	part, text string
	valued     bool
}

var (
	//go:embed messages.txt
	messagesText string

	messageRows = sync.OnceValue(func() (rows []messageRow) {
		for line := range strings.Lines(messagesText) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				rows = append(rows, readMessageRow(append(strings.Split(line, "|"), "")))
			}
		}
		return rows
	})
)

func readMessageRow(columns []string) messageRow {
	row := messageRow{options: map[string]messageOption{}, edits: strings.Contains(columns[2], "edits")}
	for choices := range strings.FieldsSeq(columns[0]) {
		row.words = append(row.words, strings.Split(choices, ","))
	}
	for entry := range strings.FieldsSeq(columns[1]) {
		at := strings.IndexAny(entry, "=:")
		part, text, _ := strings.Cut(entry[at+1:], ":")
		for name := range strings.SplitSeq(entry[:at], ",") {
			row.options[name] = messageOption{part, strings.ReplaceAll(text, "_", " "), entry[at] == '='}
		}
	}
	return row
}

// findMessageRow gives nil for a call that makes no message.
func findMessageRow(program string, operands []string) *messageRow {
	if !slices.Contains([]string{"git", "gh", "glab"}, program) {
		return nil
	}
	words := append([]string{program}, operands...)
	for i, row := range messageRows() {
		fits := len(words) >= len(row.words) && slices.EqualFunc(row.words, words[:len(row.words)], slices.Contains)
		if fits {
			return &messageRows()[i]
		}
	}
	return nil
}

// MayHaveMessage reports whether some call that fits the pattern makes one.
func (p Pattern) MayHaveMessage() bool {
	words := append([]string{strings.ToLower(p.Program)}, p.Subcommands...)
	return slices.ContainsFunc(messageRows(), func(row messageRow) bool {
		shared := min(len(words), len(row.words))
		return slices.EqualFunc(row.words[:shared], words[:shared], slices.Contains)
	})
}

// option also takes a long one by the start of its name.
func (r *messageRow) option(name string) messageOption {
	if found, known := r.options[name]; known || !strings.HasPrefix(name, "--") {
		return found
	}
	var starting []messageOption
	for full, found := range r.options {
		if strings.HasPrefix(full, name) {
			starting = append(starting, found)
		}
	}
	if len(starting) != 1 {
		return messageOption{}
	}
	return starting[0]
}

// givenOption is one of a row's, with its value.
type givenOption struct {
	messageOption
	value word
}

func (r *messageRow) given(words []word) (all []givenOption) {
	for len(words) > 0 && words[0].text != "--" {
		current := words[0]
		words = words[1:]
		for _, flag := range flagsIn(current.text) {
			found := givenOption{messageOption: r.option(flag.name)}
			switch {
			case !found.valued:
			case flag.isAttached:
				found.value = word{text: flag.rest, dynamic: current.dynamic}
			case len(words) > 0:
				found.value, words = words[0], words[1:]
			}
			all = append(all, found)
			if found.valued {
				break
			}
		}
	}
	return all
}

// flagInWord is an option that a word may hold, and what follows it there.
type flagInWord struct {
	name, rest string
	isAttached bool
}

func flagsIn(text string) (flags []flagInWord) {
	if strings.HasPrefix(text, "--") {
		name, rest, isAttached := strings.Cut(text, "=")
		return []flagInWord{{name, rest, isAttached}}
	}
	for i := 1; strings.HasPrefix(text, "-") && i < len(text) && isAlphanumeric(text[i]); i++ {
		flags = append(flags, flagInWord{"-" + text[i:i+1], text[i+1:], i+1 < len(text)})
	}
	return flags
}

// message gives nil for a call without one.
func (w *walker) message(c *invocation) *Message {
	row := findMessageRow(strings.ToLower(c.Program), c.Operands)
	if row == nil {
		return nil
	}
	words := c.words[1:]
	if c.Git != nil {
		words = words[gitCommandAt(words):]
	}
	m := &Message{}
	parts := map[string][]string{}
	for _, given := range row.given(words) {
		part, text := w.messagePart(m, given, c)
		parts[part] = append(parts[part], text)
	}
	paragraphs := slices.Concat(parts["subject"], parts["body"])
	switch {
	case parts["unknown"] != nil && (parts["subject"] == nil || parts["body"] == nil):
		paragraphs = slices.Concat(parts["subject"], []string{Unknown}, parts["body"])
	case paragraphs == nil && parts["amend"] != nil:
		paragraphs = []string{w.lastMessage(m, c)}
	case paragraphs == nil && row.edits:
		paragraphs = []string{Unknown}
	case paragraphs == nil:
		return nil
	}
	if parts["trailer"] != nil {
		paragraphs = append(paragraphs, strings.Join(parts["trailer"], "\n"))
	}
	m.Text = strings.Join(paragraphs, "\n\n")
	return m
}

// messagePart gives the text that an option stands for, and where in the message it goes.
func (w *walker) messagePart(m *Message, given givenOption, c *invocation) (part, text string) {
	switch {
	case given.part == "text":
		return "subject", given.text + Unknown
	case given.part == "file":
		return "body", strings.TrimSpace(m.ofStream(w.streamOf(given.value, c.in)))
	case given.part == "commit" && !given.value.dynamic:
		m.Sources = append(m.Sources, MessageSource{Commit: given.value.text})
		return "body", Elsewhere
	case given.part == "commit":
		return "body", Unknown
	case given.part == "trailer" && given.valued:
		return given.part, trailerSeparator.ReplaceAllString(m.ofWord(given.value, w.printedBy), "$1: ")
	case given.part == "subject" || given.part == "body":
		return given.part, strings.TrimSpace(m.ofWord(given.value, w.printedBy))
	}
	return given.part, given.text
}

var trailerSeparator = regexp.MustCompile(`^([\w-]+)\s*[=:]\s*`)

// lastMessage is that of HEAD, or of the commit that the line has just made.
func (w *walker) lastMessage(m *Message, c *invocation) string {
	for _, earlier := range slices.Backward(w.calls) {
		if earlier != c.Call && earlier.Message != nil && earlier.Git != nil && earlier.Git.Command == "commit" {
			m.Sources = append(m.Sources, earlier.Message.Sources...)
			return earlier.Message.Text
		}
	}
	m.Sources = append(m.Sources, MessageSource{Commit: "HEAD"})
	return Elsewhere
}

// substitution is the source of a $(…), with what it prints.
type substitution struct {
	source  string
	printed *stream
}

func (m *Message) ofWord(value word, known []substitution) string {
	if !value.dynamic {
		return value.text
	}
	for _, s := range slices.Backward(known) {
		if before, after, found := strings.Cut(value.text, s.source); found {
			start := m.ofWord(word{text: before, dynamic: true}, known) + strings.TrimRight(m.ofStream(*s.printed), "\r\n")
			return start + m.ofWord(word{text: after, dynamic: true}, known)
		}
	}
	return MaskRunTime(value.text)
}

func (m *Message) ofStream(s stream) string {
	text := s.text
	if s.unknown || s.hasRunTimeParts {
		text = MaskRunTime(text)
	}
	for _, file := range s.files {
		m.Sources = append(m.Sources, MessageSource{File: file})
		text += Elsewhere
	}
	if (s.unknown && !strings.Contains(text, Unknown)) || text == "" {
		text += Unknown
	}
	return text
}
