// Package toolrule compiles the entries of a tool list, such as Read, mcp__deploy__* or Bash(git log:*), for Rego to match.
package toolrule

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/policy/glob"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Rule is one entry. Its patterns are anchored RE2.
type Rule struct {
	Text string `json:"text"`
	// Name is the tool's, in lower case, and Tool is the pattern for the names that it covers.
	Name string `json:"name"`
	Tool string `json:"tool"`
	// Specifier is what stands in the parentheses; "" covers every use of the tool.
	Specifier string `json:"specifier"`
	// Command reads Specifier as a command line, Names as a list of names, and Path as a glob.
	Command string `json:"command,omitempty"`
	Names   string `json:"names,omitempty"`
	Path    string `json:"path,omitempty"`
	// Prefix is set if Specifier is a command with any further words.
	Prefix *shell.Pattern `json:"prefix,omitempty"`
	// Malformed says that the parentheses do not pair up.
	Malformed bool `json:"malformed,omitempty"`
}

// Compile reads an entry.
func Compile(text string) Rule {
	name, specifier, opens := strings.Cut(strings.TrimSpace(text), "(")
	specifier, closes := strings.CutSuffix(specifier, ")")
	name, specifier = strings.ToLower(strings.TrimSpace(name)), strings.Join(strings.Fields(specifier), " ")
	rule := Rule{Text: text, Name: name, Tool: anchored(wildcards(name)), Malformed: opens != closes || strings.Contains(name, ")")}
	if server, isMCP := strings.CutPrefix(name, "mcp__"); isMCP {
		// Codex makes an underscore of a hyphen.
		pattern := strings.ReplaceAll(wildcards(name), "-", "[-_]")
		if !strings.Contains(server, "__") {
			pattern += "(__.*)?"
		}
		rule.Tool = anchored(pattern)
	}
	if specifier == "" || specifier == "*" || specifier == ":*" {
		return rule
	}
	rule.Specifier, rule.Command, rule.Path = specifier, commandPattern(specifier), pathPattern(specifier)
	rule.Prefix = prefixOf(specifier)
	var names []string
	for name := range strings.SplitSeq(strings.ToLower(specifier), ",") {
		names = append(names, commandPattern(strings.TrimSpace(name)))
	}
	rule.Names = strings.Join(names, "|")
	return rule
}

// CompileAll reads a list.
func CompileAll(entries []string) []Rule {
	rules := make([]Rule, len(entries))
	for i, entry := range entries {
		rules[i] = Compile(entry)
	}
	return rules
}

// UnmarshalJSON reads the written form, which is a string.
func (r *Rule) UnmarshalJSON(data []byte) error {
	var text string
	err := json.Unmarshal(data, &text)
	*r = Compile(text)
	return err
}

func anchored(pattern string) string { return "(?s)^" + pattern + "$" }

func wildcards(text string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(text, "\uFFFD")), `\*`, ".*")
}

// commandPattern lets a closing ":*" or " *" stand for further words, so that "git log:*" does not cover "git logout".
func commandPattern(specifier string) string {
	if prefix, is := strings.CutSuffix(specifier, " *"); is {
		return anchored(wildcards(prefix) + "( .*)?")
	}
	prefix, is := strings.CutSuffix(specifier, ":*")
	switch {
	case !is:
		return anchored(wildcards(specifier))
	case strings.HasSuffix(prefix, "/"):
		return anchored(wildcards(prefix) + ".*")
	}
	// The colon may also be meant as itself, as in "npm run test:*".
	return anchored(wildcards(prefix) + "([ :].*)?")
}

func prefixOf(specifier string) *shell.Pattern {
	command, rest, _ := strings.Cut(specifier, "*")
	if rest != "" || (!strings.HasSuffix(specifier, ":*") && !strings.HasSuffix(specifier, " *")) {
		return nil
	}
	pattern, err := shell.ParsePattern(command[:len(command)-1])
	if err != nil {
		return nil
	}
	// A profile's ban is broad: it holds whether or not a call has the pattern's -- or its variables.
	pattern.Dashes, pattern.Variables = false, nil
	return &pattern
}

// pathPattern follows Claude Code: //abs, ~/in-home, /in-project or ./in-project, and a bare name at any depth.
// It is matched against a path that is absolute, starts with ~/, or is relative to the project.
func pathPattern(specifier string) string {
	specifier = strings.TrimSuffix(specifier, "/")
	switch {
	case !strings.Contains(specifier, "/"):
		specifier = "**/" + specifier
	case strings.HasPrefix(specifier, "/"):
		specifier = specifier[1:]
	}
	pattern, err := glob.Regexp(strings.TrimPrefix(specifier, "./"))
	if err != nil {
		return anchored(wildcards(specifier))
	}
	return strings.TrimSuffix(pattern, "$") + "(/.*)?$"
}
