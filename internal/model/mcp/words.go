package mcp

import (
	_ "embed"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed words.txt
var wordsText string

// meanings gives the words of each row of words.txt.
var meanings = sync.OnceValue(func() map[string][]string {
	rows := map[string][]string{}
	for line := range strings.Lines(wordsText) {
		meaning, words, isRow := strings.Cut(line, " | ")
		if isRow && line[0] != '#' {
			rows[meaning] = append(rows[meaning], strings.Fields(words)...)
		}
	}
	return rows
})

// words are those of a name, in lower case.
type words []string

var wordOfName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z]*[a-z0-9]+|[A-Z]+`) })

func wordsOf(name string) words {
	return strings.Fields(strings.ToLower(strings.Join(wordOfName().FindAllString(name, -1), " ")))
}

// first gives the first of some meanings that a word has; "" if none has any.
func (w words) first(among ...string) string {
	for _, word := range w {
		for _, meaning := range among {
			if slices.Contains(meanings()[meaning], word) {
				return meaning
			}
		}
	}
	return ""
}

func (w words) mean(meaning string) bool { return w.first(meaning) != "" }

// arguments are a call's, by their names as written.
type arguments map[string]json.RawMessage

// find gives the arguments that have a meaning, in the order of its row.
func (a arguments) find(meaning string) (found []json.RawMessage) {
	names := slices.Sorted(maps.Keys(a))
	fold := strings.NewReplacer("_", "", "-", "")
	for _, wanted := range meanings()[meaning+"="] {
		for _, name := range names {
			if strings.EqualFold(fold.Replace(name), wanted) && string(a[name]) != "null" {
				found = append(found, a[name])
			}
		}
	}
	return found
}

// isSet is false for an argument that is absent, empty, false or 0.
func (a arguments) isSet(meaning string) bool {
	return slices.ContainsFunc(a.find(meaning), func(value json.RawMessage) bool { return !slices.Contains([]string{`""`, "false", "0"}, string(value)) })
}

// texts gives the strings with a meaning, also from lists.
func (a arguments) texts(meaning string) (texts []string) {
	for _, value := range a.find(meaning) {
		var one string
		var several []string
		if json.Unmarshal(value, &one) == nil {
			texts = append(texts, one)
		} else if json.Unmarshal(value, &several) == nil {
			texts = append(texts, several...)
		}
	}
	return texts
}

func (a arguments) text(meaning string) string { return append(a.texts(meaning), "")[0] }

// objects gives the items of the lists with a meaning.
func (a arguments) objects(meaning string) (objects []arguments) {
	for _, value := range a.find(meaning) {
		var items []arguments
		if json.Unmarshal(value, &items) == nil {
			objects = append(objects, items...)
		}
	}
	return objects
}
