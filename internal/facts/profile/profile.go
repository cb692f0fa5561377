// Package profile reads and finds sub-agent profiles. What a profile may declare is decided in Rego.
package profile

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/frontmatter"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/policy/toolrule"
)

// MaxBytes limits a profile, and its output schema.
const MaxBytes = 1 << 20

// Source says where a profile comes from.
type Source string

// The sources.
const (
	// Host covers the profiles of the project and of the user.
	Host   Source = "host"
	Plugin Source = "plugin"
)

// Spec is what a profile declares. An empty field means the host's default.
type Spec struct {
	Name              string   `json:"name"`
	Description       string   `json:"description,omitempty"`
	Prompt            string   `json:"prompt,omitempty"`
	Tools             []string `json:"tools,omitempty"`
	DisallowedTools   []string `json:"disallowedTools,omitempty"`
	Skills            []string `json:"skills,omitempty"`
	Model             string   `json:"model,omitempty"`
	PermissionMode    string   `json:"permissionMode,omitempty"`
	MemoryScope       string   `json:"memoryScope,omitempty"`
	Effort            string   `json:"effort,omitempty"`
	OutputSchema      string   `json:"outputSchema,omitempty"`
	MaxTurns          int      `json:"maxTurns,omitempty"`
	Background        bool     `json:"background,omitempty"`
	WorktreeIsolation bool     `json:"worktreeIsolation,omitempty"`
}

// Profile is a file as Rego sees it: without its prompt, its description and the values of its other free-form keys.
type Profile struct {
	Path   string `json:"path"`
	Source Source `json:"source"`
	// Given says that a program handed it to the engine. Path then only names it in messages.
	Given bool `json:"given,omitempty"`
	// Dialect is "copilot", "gemini" or "opencode" for a file in those hosts' folders.
	Dialect string            `json:"dialect,omitempty"`
	State   frontmatter.State `json:"state"`
	Fields  []Field           `json:"fields"`
	Hidden  []Field           `json:"hidden"`
	Stray   []int             `json:"stray,omitempty"`
	Loose   []int             `json:"loose,omitempty"`
	Grants  Grants            `json:"grants"`
	// SchemaError says why the output schema cannot be used. CheckSchema sets it.
	SchemaError string `json:"schemaError,omitempty"`
	// Namesake is another file in the folder that has the same name. Lint sets it.
	Namesake string `json:"namesake,omitempty"`

	Spec Spec `json:"-"`
}

// Field is a front-matter key. Text is given for the keys that have a value in Spec, if they are scalars.
type Field struct {
	Key  string           `json:"key"`
	Line int              `json:"line"`
	Kind frontmatter.Kind `json:"kind,omitempty"`
	Text string           `json:"text,omitempty"`
}

// Grants is what a running sub-agent is held to.
type Grants struct {
	Tools           []toolrule.Rule `json:"tools"`
	DisallowedTools []toolrule.Rule `json:"disallowedTools"`
	Skills          []string        `json:"skills,omitempty"`
	MaxTurns        int             `json:"maxTurns,omitempty"`
	Memory          bool            `json:"memory,omitempty"`
	OutputSchema    string          `json:"outputSchema,omitempty"`
}

var valuedKeys = strings.Fields("name model permissionMode memoryScope memory effort maxTurns max_turns background worktreeIsolation isolation")

const (
	openCode = "opencode"
	copilot  = "copilot"
)

// Read reads a profile's text. file, which may be empty, says where it is kept.
func Read(content, file string, source Source) *Profile {
	document := frontmatter.Read(content[:min(len(content), MaxBytes)])
	p := &Profile{
		Path: file, Source: source, Dialect: dialectOf(file), State: document.State, Spec: specOf(document),
		Fields: describe(document.Fields), Hidden: describe(document.Hidden), Stray: document.Stray, Loose: document.Loose,
	}
	if len(content) > MaxBytes && p.State != frontmatter.Absent {
		p.State = frontmatter.TooLarge
	}
	if p.Dialect == openCode {
		p.Spec.Name = cmp.Or(p.Spec.Name, stem(file))
		p.Spec.DisallowedTools = append(p.Spec.DisallowedTools, switchedOff(document.Field("tools"))...)
	}
	if p.Dialect == copilot {
		p.Spec.Name = cmp.Or(p.Spec.Name, copilotName(file))
		// Copilot enforces this list itself, in words of its own such as "execute" and "server/*".
		p.Spec.Tools = nil
	}
	p.Grants = grantsOf(p.Spec)
	return p
}

func grantsOf(spec Spec) Grants {
	return Grants{
		Tools: toolrule.CompileAll(spec.Tools), DisallowedTools: toolrule.CompileAll(spec.DisallowedTools),
		Skills: spec.Skills, MaxTurns: spec.MaxTurns, Memory: spec.MemoryScope != "", OutputSchema: spec.OutputSchema,
	}
}

// ReadFile reads a profile. Of one that is too large it reads the start, so that it is still known by its name.
func ReadFile(file string, source Source) (*Profile, error) {
	opened, _, err := textfile.Open(file)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	// UTF-16 takes two bytes for one.
	content, err := io.ReadAll(io.LimitReader(opened, 2*MaxBytes+8))
	if err != nil {
		return nil, err
	}
	return Read(string(textfile.Decode(content)), file, source), nil
}

// IsReadme reports whether the file is the documentation of its folder.
func (p *Profile) IsReadme() bool {
	name, _, _ := strings.Cut(strings.ToLower(stem(p.Path)), ".")
	return p.State == frontmatter.Absent && (name == "readme" || strings.HasPrefix(name, "readme_") || strings.HasPrefix(name, "readme-"))
}

func specOf(d *frontmatter.Document) Spec {
	maxTurns, _ := strconv.Atoi(cmp.Or(d.Text("maxTurns"), d.Text("max_turns"))) // Rego reports a bad value.
	schema := d.Field("outputSchema")
	if schema.Kind == frontmatter.Nested && !json.Valid([]byte(schema.Text)) {
		schema.Text = schema.JSON()
	}
	return Spec{
		Name: d.Text("name"), Description: d.Text("description"), Prompt: strings.TrimSpace(d.Body),
		Tools: d.Field("tools").Words(), DisallowedTools: d.Field("disallowedTools").Words(), Skills: d.Field("skills").Items(),
		Model: d.Text("model"), PermissionMode: d.Text("permissionMode"), MemoryScope: cmp.Or(d.Text("memoryScope"), d.Text("memory")),
		Effort: d.Text("effort"), OutputSchema: schema.Text, MaxTurns: maxTurns,
		Background:        strings.EqualFold(d.Text("background"), "true"),
		WorktreeIsolation: strings.EqualFold(d.Text("worktreeIsolation"), "true") || d.Text("isolation") == "worktree",
	}
}

func describe(fields []frontmatter.Field) []Field {
	described := make([]Field, len(fields))
	for i, field := range fields {
		described[i] = Field{Key: field.Key, Line: field.Line, Kind: field.Kind}
		if field.Kind == frontmatter.Scalar && slices.Contains(valuedKeys, field.Key) {
			described[i].Text = field.Text
		}
	}
	return described
}

// switchedOff reads OpenCode's form of a tool list, {write: false}.
func switchedOff(tools frontmatter.Field) []string {
	var switches map[string]bool
	if json.Unmarshal([]byte(tools.JSON()), &switches) != nil {
		return nil
	}
	// OpenCode lets a later entry switch a tool under a wildcard back on.
	maps.DeleteFunc(switches, func(name string, on bool) bool { return on || strings.Contains(name, "*") })
	return slices.Sorted(maps.Keys(switches))
}

func dialectOf(file string) string {
	file = "/" + paths.Slashes(file)
	for _, host := range places.Hosts {
		for _, name := range host.Profiles {
			holds := func(folder string) bool { return strings.Contains(file, "/"+path.Base(folder)+"/"+name+"/") }
			if host.OwnDialect && (holds(host.Folder) || holds(host.UserFolder)) {
				return host.Name
			}
		}
	}
	return ""
}

func copilotName(file string) string { return strings.TrimSuffix(stem(file), ".agent") }

func stem(file string) string {
	name := path.Base(paths.Slashes(file))
	return strings.TrimSuffix(name, path.Ext(name))
}
