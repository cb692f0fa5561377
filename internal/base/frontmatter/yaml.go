package frontmatter

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// readYAML gives the fields of lines that are one YAML mapping.
func readYAML(lines []line) ([]Field, bool) {
	decoder := yaml.NewDecoder(strings.NewReader(joined(lines)))
	var document yaml.Node
	if decoder.Decode(&document) != nil || !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) || len(document.Content) != 1 {
		return nil, false
	}
	r := yamlReader{lines: lines, merged: map[*yaml.Node]bool{}}
	isMapping := r.add(document.Content[0])
	return r.fields, isMapping
}

type yamlReader struct {
	lines  []line
	fields []Field
	merged map[*yaml.Node]bool
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// add takes in a mapping and those that it merges. It is false for anything else.
func (r *yamlReader) add(mapping *yaml.Node) bool {
	if mapping.Kind != yaml.MappingNode {
		return false
	}
	if r.merged[mapping] {
		return true
	}
	r.merged[mapping] = true
	for i := 0; i+1 < len(mapping.Content) && len(r.fields) <= MaxFields; i += 2 {
		key, value := resolved(mapping.Content[i]), resolved(mapping.Content[i+1])
		// JavaScript readers turn [hooks] into the key "hooks".
		if key.Kind == yaml.SequenceNode && len(key.Content) == 1 {
			key = resolved(key.Content[0])
		}
		var name string
		switch {
		case key.Kind != yaml.ScalarNode || key.Decode(&name) != nil:
			return false
		case name != "<<" && key.Tag != "!!merge":
			r.fields = append(r.fields, r.field(name, mapping.Content[i].Line, value))
		case value.Kind != yaml.SequenceNode:
			if !r.add(value) {
				return false
			}
		default:
			for _, merged := range value.Content {
				if !r.add(resolved(merged)) {
					return false
				}
			}
		}
	}
	return true
}

func (r *yamlReader) field(key string, yamlLine int, value *yaml.Node) Field {
	// YAML knows more line ends than we do.
	lines := r.lines[min(yamlLine, len(r.lines))-1:]
	field := Field{Key: key, Line: lines[0].number, Kind: Scalar, node: value}
	writtenKey, written, _ := cutKey(strings.TrimSpace(lines[0].text))
	if proseKeys[key] && writtenKey == key {
		if whole := folded(written, indentedAfter(lines)); whole != "" && losesProse(value, whole) {
			field.Text = whole
			return field
		}
	}
	if value.Kind == yaml.ScalarNode {
		field.Text = scalarText(value)
		return field
	}
	if value.Style == yaml.FlowStyle && writtenKey == key && (strings.HasSuffix(written, "]") || strings.HasSuffix(written, "}")) {
		field.Text = written
	}
	field.Kind = Nested
	if value.Kind != yaml.SequenceNode {
		return field
	}
	size := 0
	for _, item := range value.Content {
		item = resolved(item)
		// Aliases can make a short list stand for a huge one.
		size += len(item.Value)
		if item.Kind != yaml.ScalarNode || size > MaxBytes {
			field.items = nil
			return field
		}
		field.items = append(field.items, scalarText(item))
	}
	field.Kind = List
	return field
}

// losesProse is true where YAML finds syntax in a sentence: a comment in "fix PR #12", a tag in "!Important", a mapping in "Use when: asked".
func losesProse(value *yaml.Node, written string) bool {
	if value.Kind != yaml.ScalarNode {
		return true
	}
	if value.Style == yaml.TaggedStyle {
		return value.Tag != "!!str"
	}
	return value.Style == 0 && value.Anchor == "" && strings.Contains(written, "#")
}

func scalarText(node *yaml.Node) string {
	if node.Tag == "!!null" {
		return ""
	}
	return strings.TrimSpace(node.Value)
}
