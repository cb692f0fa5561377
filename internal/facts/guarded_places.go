package facts

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/base/tables"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// guardTable is the guard gate's statement of what it protects. This file only finds where those places are.
var guardTable = tables.Of[struct {
	Protects map[string]struct {
		// Own names places of skillgate's own, and OfHosts a kind of the hosts'.
		Own                []string
		OfHosts, OnlyNamed string
		Reads              bool
	}
	// BearsOnHooks matches the settings that can switch hooks off, or change what ours run and read.
	BearsOnHooks string
}]("gates/guard")

// guardedPlaces lists them whether or not they exist, and also by their real paths.
func (s *Source) guardedPlaces() (all []guardedPlace) {
	projects := s.projectFolders()
	for kind, row := range guardTable().Protects {
		found := s.hostPlaces(row.OfHosts, projects)
		for _, name := range row.Own {
			found = append(found, s.ownPlaces(name, projects)...)
		}
		for _, path := range found {
			all = append(all, guardedPlace{kind, path, row.OnlyNamed, row.Reads})
		}
	}
	slices.SortFunc(all, func(a, b guardedPlace) int {
		return cmp.Or(strings.Compare(a.path, b.path), strings.Compare(a.kind, b.kind))
	})
	return slices.Compact(all)
}

func (s *Source) ownPlaces(name string, projects []string) (found []string) {
	var files []string
	switch v := s.Variables; {
	case name == "projectLayers":
		for _, dir := range projects {
			found = append(found, within(dir, policy.FolderName)...)
		}
	case name == "gitHook":
		files = s.gitHooks()
	case name == "layers":
		files = s.layerFiles()
	case name == "state" && v != nil:
		files = []string{v.StateDir()}
	case name == "switches" && v != nil:
		files = []string{v.OffFile(), v.PluginOffFile()}
	}
	for _, file := range files {
		if file != "" {
			found = append(found, within(realFolder(filepath.Dir(file)), filepath.Base(file))...)
		}
	}
	return found
}

// gitHooks lists the pre-push hooks that call skillgate: in git's usual place, and wherever the call writes one.
func (s *Source) gitHooks() (files []string) {
	const name, maxBytes = "pre-push", 64 << 10
	for _, file := range s.Input.Writes {
		if strings.HasPrefix(path.Base(file.Path), name) {
			files = append(files, file.Path)
		}
	}
	if slices.ContainsFunc(s.Input.Writes, func(file input.File) bool { return file.Recursive }) {
		top, _ := paths.FindUp(s.Input.Root, ".git")
		_, common := git.Dirs(cmp.Or(top, s.Input.Root))
		files = append(files, paths.Join(common, "hooks/"+name))
	}
	return slices.DeleteFunc(files, func(file string) bool {
		text, _ := textfile.Read(file, maxBytes) // What cannot be read calls nothing.
		return !strings.Contains(text, "skillgate") || !strings.Contains(text, " hook git")
	})
}

func (s *Source) layerFiles() (files []string) {
	if s.Variables != nil {
		files = []string{s.Variables.SystemLayerDir(), s.Variables.UserLayerDir()}
	}
	for _, layer := range s.Input.Layers {
		files = append(files, layer.Path)
		if layer.Path != "" {
			files = append(files, linkedInto(layer.Path)...)
		}
	}
	return files
}

// linkedInto lists the files elsewhere that links make part of a layer.
func linkedInto(dir string) (targets []string) {
	for _, link := range policy.FolderAt(dir).Links() {
		targets = append(targets, paths.Real(paths.Join(dir, link)))
	}
	return targets
}

func (s *Source) hostPlaces(kind string, projects []string) (found []string) {
	for _, host := range places.Hosts {
		inProject, ofUser := host.Hooks(kind)
		for _, name := range inProject {
			for _, dir := range projects {
				found = append(found, within(dir, host.Folder+"/"+name)...)
			}
		}
		user := host.User(s.Variables)
		if len(ofUser) == 0 || user == "" {
			continue
		}
		// The folder may be a link, which a call can remove as well as go through.
		for _, dir := range slices.Compact([]string{realFolder(user), paths.RealEntry(paths.Clean(filepath.ToSlash(user)))}) {
			for _, name := range ofUser {
				found = append(found, within(dir, name)...)
			}
		}
	}
	return found
}

func realFolder(dir string) string {
	if dir == "" {
		return ""
	}
	return paths.Real(paths.Clean(filepath.ToSlash(dir)))
}

// within gives a place in a real folder, and its real path too. A * in its name stands for each folder that is there.
func within(dir, name string) (found []string) {
	if dir == "" {
		return nil
	}
	if before, after, hasWildcard := strings.Cut(name, "/*/"); hasWildcard {
		entries, _ := os.ReadDir(paths.Join(dir, before)) // Without the folder there are none.
		for _, entry := range entries {
			found = append(found, within(dir, path.Join(before, entry.Name(), after))...)
		}
		return found
	}
	place := paths.Join(dir, name)
	if name != "." && paths.Exists(place) {
		return []string{place, paths.Real(place)}
	}
	return []string{place}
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
	folders = slices.Compact(folders)
	for i, dir := range folders {
		folders[i] = realFolder(dir)
	}
	return folders
}
