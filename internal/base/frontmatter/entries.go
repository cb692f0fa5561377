package frontmatter

import (
	"regexp"
	"slices"
	"strings"
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	// proseKeys hold sentences, which people write without quoting or indenting them.
	proseKeys = setOf("description when_to_use whenToUse initialPrompt")
	// speakers start the lines of an example dialogue. In lower case, "context" and "examples" are keys that people use.
	speakers = setOf("user User assistant Assistant human Human commentary Commentary Context Example Examples")
	// hostKeys mean something to a host, so they end a description wherever they stand.
	hostKeys = setOf(`name description when_to_use whenToUse initialPrompt tools disallowedTools allowed-tools skills model color effort
		permissionMode maxTurns max_turns hooks mcp mcpServers memory memoryScope background isolation worktreeIsolation outputSchema
		license metadata user-invocable disable-model-invocation`)

	// yamlKey matches YAML's rarer ways to start a key: explicit, merged, aliased, anchored, tagged, escaped, or in brackets.
	yamlKey = regexp.MustCompile(`^(---\s+\S|\?(\s|$)|<<\s*:|\*[\w-]+\s*:|[&!]\S*\s.*:|"[^"]*\\[^"]*"\s*:|\{|\[.*\]\s*:)`)
	// quotedOrComment finds comments; a # in quotes starts none.
	quotedOrComment = regexp.MustCompile(`("(?:[^"\\]|\\.)*")|\s+#.*`)
	// blockHeader is the | or > before a block of text.
	blockHeader = regexp.MustCompile(`^[|>][+-]?(\s+#.*)?$`)
)

func (l line) startsEntry() bool {
	_, _, is := cutKey(l.text)
	return is || yamlKey.MatchString(l.text)
}

// isLoose is true for a line at the margin that YAML has no place for.
func (l line) isLoose() bool {
	return l.indent() == 0 && !l.isSkipped() && !l.startsEntry()
}

// leavesExampleOpen says whether the next line is inside an <example>, where JSON and code look like YAML's rarer keys.
func (l line) leavesExampleOpen(wasOpen bool) bool {
	opened, closed := strings.LastIndex(l.text, "<example>"), strings.LastIndex(l.text, "</example>")
	return opened > closed || (wasOpen && closed < 0)
}

// readEntries reads front matter that is not YAML as a whole, one key at a time.
func (d *Document) readEntries(lines []line) {
	for len(lines) > 0 && len(d.Fields)+len(d.Stray) <= MaxFields {
		length := entryLength(lines)
		d.readEntry(lines[:length])
		lines = lines[length:]
	}
}

// entryLength counts the lines that belong to the first one's key.
func entryLength(lines []line) int {
	last := 0
	if key, _, _ := cutKey(lines[0].text); proseKeys[key] {
		inExample := lines[0].leavesExampleOpen(false)
		for i, l := range lines[1:] {
			key, _, _ := cutKey(l.text)
			if hostKeys[key] || (yamlKey.MatchString(l.text) && !inExample) {
				break
			}
			// A dash line may be in the list of an unknown key.
			if speakers[key] || (l.isLoose() && !strings.HasPrefix(l.text, "- ")) {
				last = i + 1
			}
			inExample = l.leavesExampleOpen(inExample)
		}
	}
	if next := slices.IndexFunc(lines[last+1:], line.startsEntry); next >= 0 {
		return last + 1 + next
	}
	return len(lines)
}

func (d *Document) readEntry(lines []line) {
	first := slices.IndexFunc(lines, func(l line) bool { return !l.isSkipped() })
	if first < 0 {
		d.hide(lines)
		return
	}
	key, value, isPlainKey := cutKey(lines[0].text)
	hasKeys := slices.ContainsFunc(lines[1:], line.startsEntry)
	if fields, isYAML := readYAML(lines); isYAML && (len(fields) == 1 || !hasKeys) {
		d.Fields = append(d.Fields, fields...)
		d.hide(unindented(lines))
		return
	}
	if !isPlainKey {
		d.Stray = append(d.Stray, lines[first].number)
		d.hide(lines)
		return
	}
	field := Field{Key: key, Line: lines[0].number, Kind: Scalar}
	if proseKeys[key] {
		field.Text = d.readProse(value, lines[1:])
	} else {
		d.readValue(&field, value, lines[1:])
	}
	d.Fields = append(d.Fields, field)
	d.hide(lines)
}

func (d *Document) readProse(first string, following []line) string {
	for len(following) > 0 && following[len(following)-1].isSkipped() {
		following = following[:len(following)-1]
	}
	if blockHeader.MatchString(first) {
		first = ""
	}
	loose := slices.IndexFunc(following, func(l line) bool { return l.indent() == 0 && !l.isSkipped() })
	if loose < 0 {
		return unquoted(folded(first, following))
	}
	d.Loose = append(d.Loose, following[loose].number)
	// Among lines at the margin, indentation is part of the text.
	return unquoted(strings.TrimSpace(first + "\n" + joined(following)))
}

func uncommented(text string) string {
	return strings.TrimSpace(quotedOrComment.ReplaceAllString(" "+text, "$1"))
}

// readValue reads a scalar, a [list] or a dash list that YAML rejects, as for a tab or an entry that starts with *.
func (d *Document) readValue(field *Field, first string, following []line) {
	text := uncommented(first)
	var more []line
	for _, l := range following {
		bare := uncommented(l.text)
		item, isItem := strings.CutPrefix(bare, "-")
		if !isItem {
			// Markdown's other bullet must not become the entry *, which grants every tool.
			item, isItem = strings.CutPrefix(bare, "* ")
		}
		switch {
		case l.isSkipped():
		case isItem && text == "":
			field.Kind, field.items = List, append(field.items, item)
		case field.Kind == List || (l.indent() == 0 && bare != "]"):
			d.Stray = append(d.Stray, l.number)
		default:
			more = append(more, line{text: " " + bare})
		}
	}
	field.Text = unquoted(folded(text, more))
	if strings.HasPrefix(field.Text, "[") && strings.HasSuffix(field.Text, "]") {
		field.Kind, field.items = List, []string{field.Text[1 : len(field.Text)-1]}
	}
}
