package facts

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/shell"
	"github.com/skillgate-dev/skillgate/internal/shell/findexpr"
)

func init() {
	register(kind[struct{}, guardedFact]{name: "guarded", provide: findGuarded, Traits: Traits{Replayable: true}})
}

// The kinds of place that keep the gates working.
const (
	placeLayer    = "layer"
	placeState    = "state"
	placeOff      = "off"
	placeSettings = "settings"
	// placePlugins is a host's folder, of which only what has skillgate in its name is ours.
	placePlugins = "plugins"
)

type guardedPlace struct{ kind, path string }

// touch is a write of the call's that meets a guarded place.
type touch struct {
	// Write indexes input.writes.
	Write int    `json:"write"`
	Kind  string `json:"kind"`
	Place string `json:"place"`
	// Above says that the write is to a folder that holds the place.
	Above bool `json:"above,omitempty"`
}

type guardedFact struct {
	Touches []touch `json:"touches"`
	// StateReads index the input.reads that are in the state folder.
	StateReads []int `json:"stateReads"`
}

func findGuarded(ctx context.Context, s *Source, _ struct{}) (guardedFact, error) {
	fact, places := guardedFact{[]touch{}, []int{}}, s.guardedPlaces()
	for i, file := range s.Input.Writes {
		if ctx.Err() != nil {
			return fact, ctx.Err()
		}
		for _, place := range places {
			if at, meets := place.holds(file); meets {
				fact.Touches = append(fact.Touches, touch{Write: i, Kind: place.kind, Place: at})
			} else if file.Recursive && !file.Dynamic {
				for _, at := range place.below(file) {
					fact.Touches = append(fact.Touches, touch{i, place.kind, at, true})
				}
			}
		}
	}
	for i, file := range s.Input.Reads {
		if slices.ContainsFunc(places, func(p guardedPlace) bool { _, in := p.holds(file); return in && p.kind == placeState }) {
			fact.StateReads = append(fact.StateReads, i)
		}
	}
	return fact, nil
}

// holds ignores letter case, as the file system may.
func (p guardedPlace) holds(file input.File) (string, bool) {
	for _, name := range []string{file.Path, file.Real} {
		if len(name) < len(p.path) || !strings.EqualFold(name[:len(p.path)], p.path) {
			continue
		}
		switch rest := name[len(p.path):]; {
		case rest != "" && rest[0] != '/':
		case p.kind != placePlugins:
			return p.path, true
		case isOurs(rest):
			return name, true
		}
	}
	return "", false
}

func isOurs(name string) bool { return strings.Contains(strings.ToLower(name), "skillgate") }

// below lists what a recursive access to a folder above the place reaches of it. A copy reaches what it brings along.
func (p guardedPlace) below(file input.File) (reached []string) {
	rel, isBelow := paths.Rel(file.Real, p.path)
	if !isBelow {
		return nil
	}
	present := p.path
	if file.From != "" {
		present = paths.Join(file.From, rel)
	}
	members := []string{"."}
	if p.kind == placePlugins {
		members = nil
		entries, _ := os.ReadDir(present) // Without the folder there is no plugin.
		for _, entry := range entries {
			if isOurs(entry.Name()) {
				members = append(members, entry.Name())
			}
		}
	}
	filter := findexpr.New(file.Filter)
	for _, member := range members {
		place := paths.Join(p.path, member)
		if paths.Exists(paths.Join(present, member)) && (file.From != "" || filter.Reaches(file.Real, place, func(string) bool { return false })) {
			reached = append(reached, place)
		}
	}
	return reached
}

// guardedPlaces lists them whether or not they exist, and also by their real paths.
func (s *Source) guardedPlaces() (places []guardedPlace) {
	add := func(kind, dir string, names ...string) {
		if dir == "" {
			return
		}
		dir = paths.Real(paths.Clean(filepath.ToSlash(dir)))
		for _, name := range names {
			place := guardedPlace{kind, paths.Join(dir, name)}
			if places = append(places, place); name != "." && paths.Exists(place.path) {
				places = append(places, guardedPlace{kind, paths.Real(place.path)})
			}
		}
	}
	own := func(kind, file string) {
		if file != "" {
			add(kind, filepath.Dir(file), filepath.Base(file))
		}
	}
	v := s.Variables
	for _, layer := range s.Input.Layers {
		own(placeLayer, layer.Path)
		if file := paths.Join(layer.Path, policy.FileName); layer.Path != "" && paths.Real(file) != file {
			own(placeLayer, paths.Real(file))
		}
	}
	for _, dir := range s.projectFolders() {
		add(placeLayer, dir, policy.FolderName)
		add(placeSettings, dir, ".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json", ".codex/config.toml", ".gemini/settings.json")
		add(placePlugins, dir, ".opencode/plugins", ".opencode/plugin")
	}
	if v != nil {
		own(placeLayer, v.SystemLayerDir())
		own(placeLayer, v.UserLayerDir())
		own(placeOff, v.OffFile())
		own(placeOff, v.PluginOffFile())
		own(placeState, v.StateDir())
		add(placeSettings, v.Folder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json")
		add(placeSettings, v.Folder("CODEX_HOME", ".codex"), "hooks.json", "config.toml")
		add(placeSettings, v.Folder("GEMINI_CLI_HOME", "."), ".gemini/settings.json")
		add(placePlugins, v.Folder("XDG_CONFIG_HOME", ".config"), "opencode/plugins", "opencode/plugin")
		dsh := v.Folder("DSH_HOME", ".dsh")
		add(placeSettings, dsh, dshPatches(dsh)...)
		add(placePlugins, dsh, ".", "plugins")
	}
	slices.SortFunc(places, func(a, b guardedPlace) int { return strings.Compare(a.path, b.path) })
	return slices.Compact(places)
}

func dshPatches(home string) []string {
	const patch = "cordis.patch.yml"
	names := []string{patch}
	profiles, _ := os.ReadDir(filepath.Join(home, "profiles")) // Most users have none.
	for _, profile := range profiles {
		names = append(names, path.Join("profiles", profile.Name(), patch))
	}
	return names
}

// projectFolders are those where a host or a later session would look for settings or a layer.
func (s *Source) projectFolders() []string {
	folders := []string{s.Input.Root, s.Input.Cwd}
	for _, file := range s.Input.Writes {
		folders = append(folders, file.Checkout)
		// A new layer below the root would replace the project's for a session that starts there.
		if dir, _, found := strings.Cut(file.Real+"/", "/"+policy.FolderName+"/"); found && file.Checkout != "" && file.Op == shell.OpWrite {
			folders = append(folders, dir)
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}
