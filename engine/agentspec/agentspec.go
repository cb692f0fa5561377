// Package agentspec loads sub-agent profiles: Markdown files with front matter between --- lines, and then the prompt.
//
// It is strict. An unknown or repeated key, a bad value or a line that is not "key: value" is an error, which names
// the line and the field of every problem. The restrictions are those of the engine's built-in Rego.
package agentspec

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/author/profilelint"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/facts/profile"
)

// AgentSpec is what a profile declares. An empty field means the host's default.
type AgentSpec struct {
	// Name is lower-case letters and digits, in segments joined by single hyphens.
	Name        string
	Description string
	// Prompt is the text after the front matter, trimmed.
	Prompt          string
	Tools           []string
	DisallowedTools []string
	Skills          []string
	Model           string
	PermissionMode  string
	// MemoryScope is also set by the key "memory".
	MemoryScope string
	Effort      string
	// OutputSchema is inline JSON or a path beside the profile. This package does not open it.
	OutputSchema string
	MaxTurns     int
	Background   bool
	// WorktreeIsolation is also set by "isolation: worktree".
	WorktreeIsolation bool
}

// Parse reads a host's or a built-in profile, which may declare every field.
func Parse(content string) (AgentSpec, error) { return parse(content, profile.Host) }

// ParsePlugin reads a plugin's profile. It also refuses hooks, mcp, mcpServers and permissionMode, however spelled and even when empty.
func ParsePlugin(content string) (AgentSpec, error) { return parse(content, profile.Plugin) }

func parse(content string, source profile.Source) (AgentSpec, error) {
	p := profile.Read(content, "", source)
	problems, err := profilelint.Checker{Strict: true}.Check(context.Background(), p)
	if err != nil {
		return AgentSpec{}, err
	}
	var messages []string
	for _, problem := range problems {
		if problem.IsError() {
			messages = append(messages, problem.At(""))
		}
	}
	if messages != nil {
		return AgentSpec{}, errors.New(strings.Join(messages, "; "))
	}
	return AgentSpec(p.Spec), nil
}

// LoadDir reads every *.md in a folder, but a README without front matter, and gives the profiles by name.
// A nil parser means Parse. One bad file or a repeated name rejects them all.
func LoadDir(dir string, parser func(string) (AgentSpec, error)) (map[string]AgentSpec, error) {
	if parser == nil {
		parser = Parse
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	specs, files := map[string]AgentSpec{}, map[string]string{}
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		if !profile.IsMarkdown(file) || paths.IsDir(file) {
			continue
		}
		content, err := textfile.Read(file, profile.MaxBytes)
		if err != nil {
			return nil, err
		}
		if profile.Read(content, file, profile.Host).IsReadme() {
			continue
		}
		spec, err := parser(content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if first, taken := files[spec.Name]; taken {
			return nil, fmt.Errorf("%s: duplicate name %q, which %s also has", file, spec.Name, first)
		}
		specs[spec.Name], files[spec.Name] = spec, file
	}
	return specs, nil
}
