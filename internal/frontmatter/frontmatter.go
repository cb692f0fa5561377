// Package frontmatter reads the block between --- lines at the head of a Markdown file.
package frontmatter

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// Document is a file's front matter and the text after it.
type Document struct {
	values map[string]string
	Body   string
}

// Text gives a top-level key's value; "" if it is absent.
func (d *Document) Text(key string) string { return d.values[key] }

// Read takes front matter as YAML, or line by line where it is not valid YAML. A file without any is all body.
func Read(content string) *Document {
	content = strings.ReplaceAll(content, "\r\n", "\n")
	document := &Document{values: map[string]string{}, Body: content}
	rest, opens := strings.CutPrefix(content, "---\n")
	head, body, closes := strings.Cut(rest, "\n---")
	if !opens || !closes {
		return document
	}
	document.Body = body
	var nodes map[string]yaml.Node
	if yaml.Unmarshal([]byte(head), &nodes) == nil {
		for key, node := range nodes {
			document.values[key] = strings.TrimSpace(node.Value)
		}
		return document
	}
	for line := range strings.Lines(head) {
		if key, value, is := strings.Cut(line, ":"); is {
			document.values[key] = strings.Trim(value, " \t\n\"'")
		}
	}
	return document
}
