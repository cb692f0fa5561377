// Package mcp gives MCP tools one name on every host, and reads what a call does from the words of its name and arguments.
package mcp

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const prefix = "mcp__"

var unsafeInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^A-Za-z0-9_-]`) })

// Plain writes a server's or a tool's name with the characters that every host keeps.
func Plain(name string) string { return unsafeInName().ReplaceAllString(name, "_") }

// Name is the one that a server's tool has on every host.
func Name(server, tool string) string { return prefix + Plain(server) + "__" + Plain(tool) }

// Guesses gives the names that SERVER_TOOL may stand for, where it is not known which underscore parts the two.
func Guesses(joined string) []string { return GuessesAt('_', joined) }

// GuessesAt is Guesses for any separator.
func GuessesAt(separator byte, joined string) (names []string) {
	const most = 8
	for i := 1; i < len(joined)-1 && len(names) < most; i++ {
		if joined[i] == separator {
			names = append(names, Name(joined[:i], joined[i+1:]))
		}
	}
	return names
}

// Aliases gives a tool's other names: those that its host's adapter knows, or else what Gemini CLI's form may stand for.
func Aliases(name string, known []string) []string {
	joined, isGeminis := strings.CutPrefix(name, "mcp_")
	if known == nil && isGeminis && !strings.HasPrefix(name, prefix) {
		return Guesses(joined)
	}
	return known
}

// parts gives the names of an MCP tool's server and its own.
func parts(name string, aliases []string) (server, own string, isMCP bool) {
	for _, each := range append(slices.Clone(Aliases(name, aliases)), name) {
		if rest, has := strings.CutPrefix(each, prefix); has {
			return strings.Cut(rest, "__")
		}
	}
	return "", "", false
}

// Glob lets a hyphen in a pattern of MCP tools also match the underscore that Codex makes of it.
func Glob(pattern string) string {
	if !strings.HasPrefix(pattern, prefix) || strings.ContainsAny(pattern, `[\`) {
		return pattern
	}
	return strings.ReplaceAll(pattern, "-", "[-_]")
}
