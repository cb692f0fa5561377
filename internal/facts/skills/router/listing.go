package router

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
)

const maxListingBytes = 96 << 10

// Listing gives one line for each skill, with its description cut to so many characters.
func Listing(skills []catalog.Skill, characters int) string {
	var lines []string
	size := 0
	for i, skill := range skills {
		if size > maxListingBytes {
			lines = append(lines, fmt.Sprintf("(and %d more)", len(skills)-i))
			break
		}
		lines = append(lines, "- "+skill.Name+": "+OneLine(skill.Description, characters))
		size += len(lines[i])
	}
	return strings.Join(lines, "\n")
}

var angleBrackets = strings.NewReplacer("<", "‹", ">", "›")

// OneLine makes others' text fit to stand in a tagged block: it cannot start a line or close a tag.
func OneLine(text string, characters int) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(angleBrackets.Replace(strings.Join(words, " ")))
	if len(line) > characters {
		line = append(line[:max(characters-1, 0)], '…')
	}
	return string(line)
}
