package lexical

import (
	"embed"
	"math"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

//go:embed words/*.txt
var wordFiles embed.FS

// dictionary is what the package knows of the two languages, whatever the catalog.
type dictionary struct {
	stop, followUp map[string]bool
	// The next five are keyed by stem. usage is the share of programmers' prose that has a word.
	common, software, ambient map[string]bool
	usage                     map[string]float64
	synonyms                  map[string][]string
	// glossary gives, for a Chinese word, the stems that may stand at each place of its English phrase.
	glossary map[string][][]string
	// longest is the length of the longest Chinese entry, in characters.
	longest int
}

var words = sync.OnceValue(func() *dictionary {
	d := &dictionary{
		stop: setOf("stop", strings.ToLower), followUp: setOf("followup", strings.ToLower),
		common: setOf("common", stem), software: setOf("software", stem), ambient: setOf("ambient", stem),
		usage: map[string]float64{}, synonyms: map[string][]string{}, glossary: map[string][][]string{},
	}
	eachLine("usage", func(line []string) {
		level, err := strconv.Atoi(line[0])
		if err != nil {
			panic(err) // The file is embedded.
		}
		for _, term := range line[1:] {
			d.usage[term] = math.Ldexp(1, -level)
		}
	})
	eachLine("synonyms", func(line []string) {
		group := stems(line)
		for _, word := range group {
			d.synonyms[word] = append(d.synonyms[word], group...)
		}
	})
	eachLine("glossary", func(line []string) {
		for _, entry := range line {
			chinese, phrase, _ := strings.Cut(entry, "=")
			for place := range strings.SplitSeq(phrase, "_") {
				d.glossary[chinese] = append(d.glossary[chinese], stems(strings.Split(place, "/")))
			}
			d.common[chinese] = len(d.glossary[chinese]) == 1 && d.common[d.glossary[chinese][0][0]]
			d.longest = max(d.longest, utf8.RuneCountInString(chinese))
		}
	})
	return d
})

func setOf(name string, key func(word string) string) map[string]bool {
	set := map[string]bool{}
	eachLine(name, func(line []string) {
		for _, word := range line {
			set[key(word)] = true
		}
	})
	return set
}

func eachLine(name string, visit func(words []string)) {
	content, err := wordFiles.ReadFile("words/" + name + ".txt")
	if err != nil {
		panic(err) // The files are embedded.
	}
	for line := range strings.Lines(string(content)) {
		if !strings.HasPrefix(line, "#") {
			visit(strings.Fields(line))
		}
	}
}

func stems(list []string) []string {
	for i, word := range list {
		list[i] = stem(word)
	}
	return list
}

func stem(word string) string {
	// The stemmer leaves the plural of an acronym, such as GPUs or PDFs, where it sees no vowel before the ending.
	if n := len(word); n > 3 && word[n-1] == 's' && (!strings.ContainsAny(word[:n-2], "aeiouy")) && word[n-2] != 's' && n <= 5 {
		return word[:n-1]
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}
