package router

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/lexical"
)

const (
	maxOutlineBytes = 2048
	// contentWeight is what a match in a file's text counts for, against one in its name or headings.
	contentWeight = 0.7
)

var (
	headingCache = catalog.FileCache[string]{Make: catalog.FromText(Headings)}
	termCache    = catalog.FileCache[lexical.Terms]{Make: catalog.FromText(func(content string) lexical.Terms { return lexical.TermsOf(textOnly(content)) })}
)

// textOnly leaves a binary file to be known by its name alone.
func textOnly(content string) string {
	if strings.ContainsRune(content, 0) {
		return ""
	}
	return content
}

// Headings gives the text of a document's Markdown headings, a line each.
func Headings(content string) string {
	var headings strings.Builder
	for line := range strings.Lines(textOnly(content)) {
		if title := strings.TrimLeft(line, "#"); title != line && strings.HasPrefix(title, " ") && headings.Len() < maxOutlineBytes {
			headings.WriteString(lexical.Shorten(strings.TrimSpace(title), maxOutlineBytes) + "\n")
		}
	}
	return headings.String()
}

func baseName(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

func isReference(file string) bool { return strings.HasPrefix(file, "references/") }

func resources(dir string) []string {
	return slices.DeleteFunc(catalog.Resources(dir), func(file string) bool { return !isPlain(file) })
}

// labelOf gives a file's name and, for a reference, its headings.
func labelOf(dir, file string) string {
	label := baseName(file) + "\n"
	if isReference(file) {
		headings, _ := headingCache.Get(path.Join(dir, file))
		label += headings
	}
	return label
}

// outlineOf gives the labels of a skill's files, each cut to its share of the room.
func outlineOf(dir string) string {
	files := resources(dir)
	var outline strings.Builder
	for _, file := range files {
		label := labelOf(dir, file)
		outline.WriteString(label[:min(len(label), max(maxOutlineBytes/len(files), len(baseName(file))))] + "\n")
	}
	return outline.String()
}

// File is how well one of a skill's files fits a text.
type File struct {
	// Path is relative to the skill's folder.
	Path  string  `json:"path"`
	Score float64 `json:"score"`
	// Extension says that the file mentions the extension of the file being written.
	Extension bool `json:"extension,omitempty"`
}

// FilesFor gives the files of a skill that share words with a prompt, the best first.
func FilesFor(dir, prompt string) []File {
	query, files := lexical.NewQuery(prompt), []File{}
	for _, file := range resources(dir) {
		terms, _ := termCache.Get(path.Join(dir, file))
		if score := max(query.ShareIn(lexical.TermsOf(labelOf(dir, file))), contentWeight*query.ShareIn(terms)); score > 0 {
			files = append(files, File{Path: file, Score: round(score)})
		}
	}
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(b.Score, a.Score) })
	return files
}

// ReferencesFor gives the references of a skill that share words with the name and the headings of a file being written.
func ReferencesFor(dir, target, headings string) []File {
	query, files := lexical.NewQuery(baseName(target)+"\n"+headings), []File{}
	extension := lexical.NewQuery(path.Ext(target))
	for _, file := range resources(dir) {
		if !isReference(file) {
			continue
		}
		terms, _ := termCache.Get(path.Join(dir, file))
		score := max(query.ShareIn(terms), query.ShareIn(lexical.TermsOf(baseName(file))))
		if mentioned := extension.ShareIn(terms) == 1; mentioned || score > 0 {
			files = append(files, File{file, round(score), mentioned})
		}
	}
	return files
}
