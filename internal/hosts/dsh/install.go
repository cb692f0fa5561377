package dsh

import (
	"embed"
	"errors"
	"path/filepath"
	"regexp"

	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/shim"
)

//go:embed *.mjs
var modules embed.FS

var plugin = shim.Plugin{Modules: modules}

const pluginFile = "skillgate.mjs"

var patchFile = places.Of(Host{}.Name()).Settings[0]

// home is the only place for a plugin: DeepSeek Harness has no settings in a project.
func home(target hosts.Target) string { return target.UserFolder(Host{}.Name()) }

// Install writes the plugin and then lists it, since a listed plugin that is missing stops the host from starting.
func (Host) Install(target hosts.Target) ([]string, error) {
	dir := home(target)
	if dir == "" {
		return nil, hosts.ErrNoHome
	}
	patches, err := openPatches(filepath.Join(dir, patchFile))
	if err != nil {
		return nil, err
	}
	changed, err := plugin.Install(filepath.Join(dir, pluginFile), target.Command)
	if err != nil {
		return nil, err
	}
	listed, err := patches.add(filepath.Join(dir, pluginFile))
	return append(changed, listed...), err
}

// Uninstall undoes both, in the other order.
func (Host) Uninstall(target hosts.Target) ([]string, error) {
	dir := home(target)
	if dir == "" {
		return nil, nil
	}
	patches, err := openPatches(filepath.Join(dir, patchFile))
	if err != nil {
		return nil, err
	}
	changed, err := patches.remove()
	if err != nil {
		return nil, err
	}
	if patches.lists() {
		return changed, errors.New(patches.path + " lists " + pluginFile + " in an entry that skillgate did not write; take that out first")
	}
	removed, err := shim.Uninstall(filepath.Join(dir, pluginFile))
	return append(changed, removed...), err
}

// Inspect also looks for the plugin that skillgate replaces.
func (h Host) Inspect(target hosts.Target) hosts.Setup {
	dir := home(target)
	setup := hosts.Setup{Found: target.Has(h.Name())}
	if dir == "" {
		return setup
	}
	plugin.Inspect(&setup, h.Name(), filepath.Join(dir, pluginFile), false)
	switch patches, err := openPatches(filepath.Join(dir, patchFile)); {
	case err != nil:
		setup.Problems = append(setup.Problems, hosts.Problem{What: err.Error(), Cure: "Correct the file."})
	case !patches.lists():
		setup.Hooks = nil
	case setup.Hooks == nil:
		setup.Problems = append(setup.Problems, hosts.Problem{
			What: patches.path + " lists " + pluginFile + ", which is missing, so dsh cannot start.", Cure: hosts.InitCure(h.Name(), false),
		})
	}
	for _, file := range filesWithOldPlugin(dir) {
		setup.Problems = append(setup.Problems, hosts.Problem{
			What: "The old skill-gate plugin is still named in " + file + ". Both would judge every call, and both claim /skill-gate.",
			Cure: "Take it out of that file, and restart dsh.",
		})
	}
	return setup
}

func filesWithOldPlugin(dir string) (found []string) {
	// Not in a comment, and not the name of one of its logs.
	mention := regexp.MustCompile(`(?m)^[^#\n]*\bskill-gate([^\w.-]|\.m?js|$)`)
	files := []string{filepath.Join(dir, patchFile)}
	for _, name := range []string{patchFile, "package.json"} {
		inProfiles, _ := filepath.Glob(filepath.Join(dir, "profiles", "*", name))
		files = append(files, inProfiles...)
	}
	for _, file := range files {
		if text, _ := textfile.Read(file, maxPatchBytes); mention.MatchString(text) {
			found = append(found, file)
		}
	}
	return found
}
