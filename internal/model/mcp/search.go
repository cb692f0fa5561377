package mcp

import (
	"encoding/json"
	"strings"
)

// Search reads the arguments of a search tool, which hosts name as freely as servers do.
// It gives the globs that pick files, with ! before those that exclude, and whether only names or counts are shown.
func Search(input json.RawMessage) (globs []string, showsOnlyNames bool) {
	var given arguments
	if len(input) == 0 || json.Unmarshal(input, &given) != nil {
		return nil, false
	}
	globs = globsOf(given.texts("include"))
	for _, glob := range globsOf(given.texts("exclude")) {
		globs = append(globs, "!"+glob)
	}
	return globs, given.isSet("namesonly") || words{given.text("shows")}.mean("names")
}

// globsOf takes apart filters whose globs have spaces or commas between them.
func globsOf(filters []string) (globs []string) {
	for field := range strings.FieldsSeq(strings.Join(filters, " ")) {
		if strings.Contains(field, "{") {
			globs = append(globs, field)
			continue
		}
		globs = append(globs, strings.Split(field, ",")...)
	}
	return globs
}
