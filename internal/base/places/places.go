// Package places says what each host keeps where. It imports nothing heavy, because the hook client uses it.
package places

import (
	"path/filepath"
	"slices"
	"strings"
)

// Host is what skillgate knows of a host, besides the payloads that its adapter reads.
type Host struct {
	// Name is also that of its program.
	Name string
	// Folder is the host's folder in a project, if it has one, and UserFolder that under the home.
	Folder, UserFolder string
	// SharesFolder says that Folder is also other tools', so it is no sign of the host.
	SharesFolder bool
	// Variable names a folder that takes the place of Moves, a folder under the home or "." for the home itself.
	Variable, Moves string
	// ProjectVariable tells a hook where the project is.
	ProjectVariable string
	// State are further places under the home where it writes by itself. A last * stands for any end of a name.
	State []string

	// Settings are the files, in both folders, that can add or stop hooks. skillgate installs into the first.
	Settings []string
	// ProjectSettings and UserSettings are further ones, in one of the folders alone.
	ProjectSettings, UserSettings []string
	// PrivateSettings is the project's file that is not committed.
	PrivateSettings string
	// Plugins are the folders, in both, from which it loads code. skillgate installs into the first.
	Plugins []string

	// Skills are folders under the project, and under the home.
	Skills []string
	// NamesSkillsByFolder says that it ignores the name in a SKILL.md.
	NamesSkillsByFolder bool
	// Profiles are the folders, in both, of sub-agents' Markdown files. OwnDialect says that their keys are not Claude Code's.
	Profiles   []string
	OwnDialect bool
	// Marketplace is where, in both, it installs bundles of skills and profiles in Claude Code's format.
	Marketplace string
	// Transcripts are the folders, in the user's, of the session logs that skillgate can read.
	Transcripts []string

	// Phrases replace those of the Rego library host.
	Phrases map[string]string
}

// Environment gives a variable's folder, or else a folder under the home; "" without a home.
type Environment interface {
	Folder(variable, underHome string) string
}

// Of gives a host's row; the zero value for a name that has none.
func Of(name string) Host {
	if i := slices.IndexFunc(Hosts, func(h Host) bool { return h.Name == name }); i >= 0 {
		return Hosts[i]
	}
	return Host{}
}

// For gives a host's row alone, or all rows for a name that has none.
func For(name string) []Host {
	if host := Of(name); host.Name != "" {
		return []Host{host}
	}
	return Hosts
}

// IsVariable reports whether some host goes by a variable.
func IsVariable(name string) bool {
	return name != "" && slices.ContainsFunc(Hosts, func(h Host) bool { return name == h.Variable || name == h.ProjectVariable })
}

// InHome gives where the host looks for a path under the home; "" without a home.
func (h Host) InHome(env Environment, name string) string {
	rest, isMoved := strings.CutPrefix(name+"/", h.Moves+"/")
	if !isMoved && h.Moves != "." {
		return env.Folder("", name)
	}
	top := env.Folder(h.Variable, h.Moves)
	if top == "" {
		return ""
	}
	return filepath.Join(top, rest)
}

// User gives the user's folder; "" without a home.
func (h Host) User(env Environment) string { return h.InHome(env, h.UserFolder) }

// OwnPlaces gives the user's folder and those of State. Without a home they are "".
func (h Host) OwnPlaces(env Environment) []string {
	all := []string{h.User(env)}
	for _, name := range h.State {
		all = append(all, h.InHome(env, name))
	}
	return all
}

// TranscriptFolders gives where it keeps its session logs; none without a home.
func (h Host) TranscriptFolders(env Environment) (folders []string) {
	user := h.User(env)
	if user == "" {
		return nil
	}
	for _, folder := range h.Transcripts {
		folders = append(folders, filepath.Join(user, folder))
	}
	return folders
}

// Hooks gives the places through which skillgate is hooked in, by kind: "settings" or "plugins".
// Those of a project are relative to Folder, and the user's to UserFolder.
func (h Host) Hooks(kind string) (project, user []string) {
	switch kind {
	case "settings":
		project = slices.Concat(h.Settings, h.ProjectSettings)
		user = slices.Concat(h.Settings, h.UserSettings)
		if h.PrivateSettings != "" {
			project = append(project, h.PrivateSettings)
		}
	case "plugins":
		project, user = h.Plugins, h.Plugins
	}
	if h.Folder == "" {
		return nil, user
	}
	return project, user
}
