package shell

import (
	"index/suffixarray"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/redact"
	"github.com/skillgate-dev/skillgate/internal/shell/checks"
)

// FileValue is text that came from a file into the analysis, as a variable of a sourced .env does.
type FileValue struct {
	Text string
	// IsInPath says that it is part of the name of a file or folder that the line uses.
	IsInPath bool
}

var (
	// valueBreak is where the analysis may cut a value or quote it anew, or a variable whose name stands in for its value.
	valueBreak = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\$\{?[A-Z_][A-Z\d_]*\b|(?:^|\s)-\w|[\s'"\x60/\\=:@,;&|()<>{}$` + Unknown + `])+`)
	})
	// settingLine is NAME=value as a shell, Docker or Make would take it. Its value need not be one word to the shell.
	settingLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(?:export )?[\w.-]+(?:[ \t]*[:?]?=|: )[ \t]*(.*?)(?:[ \t]+#.*)?\r?$`)
	})
	switchValues = strings.Fields("0 1 true false yes no on off")
)

// noteValue takes the value of an assignment. A script that runs by itself is code, and of its values only those count that look like passwords.
func (w *walker) noteValue(value word, at *scope) {
	if at.script == "" || (!at.sourced && !redact.LooksLikeAPassword(value.text)) {
		return
	}
	if value.dynamic && strings.ContainsAny(value.text, "(`") {
		value.text = MaskRunTime(value.text)
	}
	w.noteFileText(value.text)
}

// noteSettings takes the values of a file of settings.
func (w *walker) noteSettings(text string) {
	for line := range strings.Lines(text) {
		if match := settingLine().FindStringSubmatch(line); match != nil && !strings.Contains(line, "$(") && !strings.Contains(line, "`") {
			w.noteFileText(strings.Trim(match[1], `"'`))
		}
	}
}

func (w *walker) noteFileText(text string) {
	if !w.result.fileTexts[text] && w.spend(len(text)+entryCost) {
		w.result.fileTexts[text] = true
	}
}

// FileValues gives what the analysis shows of the values and texts that it took from files.
// What the command, its folder or the home spells out is left out, and so is a switch such as 1 or false.
func (a *Analysis) FileValues() (values []FileValue) {
	if len(a.fileTexts) == 0 {
		return nil
	}
	words, places := a.shown()
	isShown, isInPath := finder(slices.Concat(words, places)), finder(places)
	isTyped := finder([]string{a.request.Command, a.request.Cwd, a.request.Home})
	taken := map[string]bool{}
	take := func(text string) {
		if text != "" && !taken[text] && isShown(text) && !slices.Contains(switchValues, strings.ToLower(text)) && !isTyped(text) {
			taken[text], values = true, append(values, FileValue{text, isInPath(text)})
		}
	}
	const shortestPiece = 4
	for text := range a.fileTexts {
		for line := range strings.Lines(text) {
			pieces := valueBreak().Split(line, maxFields)
			if !slices.ContainsFunc(pieces, func(piece string) bool { return !isTyped(piece) }) {
				continue
			}
			take(strings.TrimSpace(line))
			for _, piece := range pieces {
				if len(piece) >= shortestPiece {
					take(piece)
				}
			}
		}
	}
	return values
}

// finder gives a test for a part of some texts, whose cost does not grow with them.
func finder(texts []string) func(part string) bool {
	index := sync.OnceValue(func() *suffixarray.Index { return suffixarray.New([]byte(strings.Join(texts, "\n"))) })
	return func(part string) bool { return part == "" || index().Lookup([]byte(part), 1) != nil }
}

// shown gives the texts from which all else in the analysis is made.
func (a *Analysis) shown() (words, places []string) {
	words = []string{a.Unparsed}
	for _, call := range slices.Concat(a.Calls, a.Wrappers, a.Followed.Calls) {
		places = append(places, call.Cwd)
		words = append(words, call.Text)
		words = append(words, slices.Concat(call.Env, call.Variables, call.Settings)...)
		if call.Message != nil {
			words = append(words, call.Message.Text)
		}
		if call.Run == nil {
			continue
		}
		for _, run := range append([]checks.Run{call.Run.Run}, call.Run.Stands...) {
			for _, argument := range slices.Concat(run.Args, run.Env) {
				words = append(words, argument.Text)
			}
		}
	}
	for _, file := range slices.Concat(a.Reads, a.Writes, a.Followed.Reads, a.Followed.Writes) {
		places = append(places, file.Path)
	}
	return words, places
}
