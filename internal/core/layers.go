package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/stamp"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/model/signed"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// Location is where a layer is looked for.
type Location struct {
	Name string
	// Path is a folder or a policy file. It is empty when Files is set.
	Path  string
	Files fs.FS
	// Named says that the user named the place, so that finding nothing there is an error.
	Named bool

	problem error
}

// Locations lists where the layers of a project are, highest first.
func (env Environment) Locations(root string) (locations []Location) {
	add := func(location Location) {
		if files := env.Layers[location.Name]; files != nil {
			location = Location{Name: location.Name, Files: files, Named: true}
		}
		if location.Files != nil || location.Path != "" {
			locations = append(locations, location)
		}
	}
	system, user := Location{Name: policy.System}, Location{Name: policy.User}
	if env.Variables != nil {
		system.Path, user.Path = env.Variables.SystemLayerDir(), env.Variables.UserLayerDir()
	}
	add(system)
	add(user)
	add(env.projectLocation(root))
	return locations
}

func (env Environment) projectLocation(root string) Location {
	variable, path := env.Variables.Lookup("SKILLGATE_POLICY")
	switch {
	case env.Policy != "":
		return Location{Name: policy.Project, Path: env.Policy, Named: true}
	case path == "":
		return Location{Name: policy.Project, Path: paths.Join(root, policy.FolderName)}
	case variable != "SKILLGATE_POLICY" && !paths.IsAbs(path):
		return Location{Name: policy.Project, Path: path, problem: fmt.Errorf("%s is %q, which is not an absolute path", variable, path)}
	}
	return Location{Name: policy.Project, Path: paths.Join(root, path), Named: true}
}

// largeFiles spares each decision the reading of a policy that pins many files.
var largeFiles stamp.Contents

// Read gives the layer's files; none if there is no such layer.
func (l Location) Read() (source policy.Source, err error) {
	switch {
	case l.problem != nil:
		return nil, l.problem
	case l.Files != nil:
		source, err = policy.FolderIn(l.Files).Layer()
	default:
		source, err = policy.Reader(largeFiles.Read).Path(l.Path)
		err = cmp.Or(err, l.confine(source))
	}
	if err == nil {
		source, err = signed.Open(source)
	}
	if err == nil && len(source) == 0 && l.Named {
		err = fmt.Errorf("there is no policy at %s", l.Place(policy.FileName))
	}
	return source, err
}

// confine refuses a project's data that a link brings in from elsewhere, since its Rego could show it to the agent.
func (l Location) confine(source policy.Source) error {
	if l.Name != policy.Project {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(source)) {
		if policy.IsDataFile(name) && !l.holds(paths.Real(l.Place(name))) {
			return fmt.Errorf("%s leads out of the project, and a project's data must lie inside it; put a copy there", l.Place(name))
		}
	}
	return nil
}

// holds reports whether a real path is in the layer's folder, or in the project whose .skillgate that is.
func (l Location) holds(file string) bool {
	folder := paths.Clean(filepath.ToSlash(l.Path))
	_, inFolder := paths.Rel(paths.Real(folder), file)
	_, inParent := paths.Rel(paths.Real(paths.Dir(folder)), file)
	return inFolder || (inParent && filepath.Base(folder) == policy.FolderName)
}

// Place is the path by which messages name one of the layer's files.
func (l Location) Place(file string) string {
	if l.Named && l.Files == nil && !paths.IsDir(l.Path) {
		return l.Path
	}
	return filepath.ToSlash(filepath.Join(l.Path, file))
}

// layerVersion names a good version of a layer, which the store has.
type layerVersion struct {
	Digest    string `json:"digest"`
	HasPolicy bool   `json:"hasPolicy"`
}

func (d *decision) loadLayers(ctx context.Context) error {
	d.in.Layers, d.inForce = []input.Layer{}, evaluator.Layers{}
	for _, location := range d.request.Environment.Locations(d.in.Root) {
		state := input.Layer{Name: location.Name, Path: filepath.ToSlash(location.Path), State: input.LayerOK}
		layer, problem := d.current(location)
		if layer == nil && problem == nil {
			continue
		}
		var err error
		if problem == nil {
			err = d.rememberGood(ctx, location, layer)
		} else {
			state.State, state.Error = input.LayerStale, problem.Error()
			layer, err = d.lastGood(ctx, location)
		}
		if err != nil {
			return err
		}
		if layer == nil {
			state.State = input.LayerInvalid
		} else {
			state.Digest, state.Revision, d.inForce[location.Name] = layer.Digest, layer.Revision, layer
			state.Locked = location.Locks(layer.Policy) && !d.request.Ungated
		}
		if d.request.onlyLocked && !state.Locked {
			delete(d.inForce, location.Name)
			continue
		}
		d.in.Layers = append(d.in.Layers, state)
	}
	return nil
}

// current gives a layer as it is now. A layer or a policy.json that has vanished during the session is a problem.
func (d *decision) current(location Location) (*evaluator.Layer, error) {
	source, err := location.Read()
	seen, wasSeen := d.session.Layers[location.Name]
	_, hasPolicy := source[policy.FileName]
	switch {
	case err != nil:
		return nil, err
	case wasSeen && seen.HasPolicy && !hasPolicy:
		return nil, errors.New(location.Place(policy.FileName) + " has vanished")
	case wasSeen && len(source) == 0:
		return nil, errors.New("the Rego in " + location.Path + " has vanished")
	case len(source) == 0:
		return nil, nil
	}
	return d.layers.compile(d.bundle, source, location, d.in.Home)
}

func (d *decision) lastGoodPlace(location Location) input.Place {
	return input.Place{Scope: input.ScopeShared, Doc: "engine/layer/" + location.Name + "/" + cmp.Or(location.Path, d.in.Root)}
}

func (d *decision) rememberGood(ctx context.Context, location Location, layer *evaluator.Layer) error {
	if d.session.Layers[location.Name].Digest == layer.Digest {
		return nil
	}
	_, hasPolicy := layer.Source[policy.FileName]
	version := layerVersion{layer.Digest, hasPolicy}
	if !d.request.DryRun {
		d.blobs = append(d.blobs, store.Blob{Kind: "layer", Content: layer.Source.Encode(), Digest: layer.Digest})
	}
	d.session.Layers[location.Name] = version
	return d.evidence.apply(ctx, setOwn(d.lastGoodPlace(location), version))
}

// lastGood gives the newest version that loaded in this place, for any session; nil if there is none.
func (d *decision) lastGood(ctx context.Context, location Location) (*evaluator.Layer, error) {
	version, seen := d.session.Layers[location.Name]
	if !seen {
		document, err := d.evidence.get(ctx, d.lastGoodPlace(location))
		if err = errors.Join(err, readOwn(document, &version)); err != nil || version.Digest == "" {
			return nil, err
		}
		d.session.Layers[location.Name] = version
	}
	encoded, err := d.store.Blob(ctx, version.Digest)
	if encoded == nil {
		return nil, err
	}
	source, err := policy.DecodeSource(encoded)
	if err != nil {
		return nil, err
	}
	return d.layers.compile(d.bundle, source, location, d.in.Home)
}
