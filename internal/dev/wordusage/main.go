// Command wordusage prints the router's words/usage.txt: how usual each word is where programmers write.
// It reads the comments of Go's source, and the Markdown files of the modules that skillgate is built from.
package main

import (
	"fmt"
	"io/fs"
	"log"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/facts/skills/lexical"
)

const (
	// maxFileBytes keeps a very long file from holding every word.
	maxFileBytes = 40000
	// rarestLevel is the last that is listed. A word of level n is in about one file in 2^n.
	rarestLevel  = 10
	wordsPerLine = 24
)

var (
	commentLine = regexp.MustCompile(`(?m)^\s*// .*`)
	plainWord   = regexp.MustCompile(`^[a-z][a-z0-9]{0,19}$`)
)

func main() {
	source := filepath.Join(goPrints("env", "GOROOT")[0], "src")
	modules := goPrints("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Dir}}{{end}}{{end}}", "./cmd/...")
	inComments, inDocs := sharesIn([]string{source}, ".go"), sharesIn(modules, ".md")
	levels := map[int][]string{}
	for _, word := range slices.Sorted(maps.Keys(inComments)) {
		// What only one of the two has is mostly an identifier or somebody's name.
		if inDocs[word] > 0 {
			level := int(math.Round(-math.Log2((inComments[word] + inDocs[word]) / 2)))
			levels[level] = append(levels[level], word)
		}
	}
	fmt.Println("# Printed by `go run ./internal/dev/wordusage`. After the number n come stems that are in about one in 2^n files of programmers' prose.")
	for level := range rarestLevel + 1 {
		for words := range slices.Chunk(levels[level], wordsPerLine) {
			fmt.Println(level, strings.Join(words, " "))
		}
	}
}

// goPrints gives the different lines that a go command prints.
func goPrints(args ...string) []string {
	out, err := exec.Command("go", args...).Output()
	if err != nil {
		log.Fatalf("go %s: %v", args[0], err)
	}
	lines := strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
	slices.Sort(lines)
	return slices.Compact(lines)
}

// sharesIn gives, for each word, the share of the folders' files with that extension that have it.
func sharesIn(folders []string, extension string) map[string]float64 {
	var files []string
	for _, folder := range folders {
		files = append(files, filesIn(folder, extension)...)
	}
	shares := map[string]float64{}
	for _, file := range files {
		for word := range lexical.TermsOf(proseOf(file)) {
			if plainWord.MatchString(word) {
				shares[word] += 1 / float64(len(files))
			}
		}
	}
	return shares
}

func filesIn(folder, extension string) (files []string) {
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "testdata":
			return fs.SkipDir
		case !entry.IsDir() && filepath.Ext(path) == extension:
			files = append(files, path)
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	return files
}

func proseOf(file string) string {
	content, err := os.ReadFile(file)
	if err != nil {
		log.Fatal(err)
	}
	text := string(content[:min(len(content), maxFileBytes)])
	if filepath.Ext(file) == ".go" {
		return strings.Join(commentLine.FindAllString(text, -1), "\n")
	}
	return text
}
