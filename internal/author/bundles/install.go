package bundles

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/model/signed"
)

// Installed says what Install did.
type Installed struct {
	Path     string `json:"path"`
	Revision string `json:"revision"`
	// Previous is the revision that was there before, if any.
	Previous string `json:"previous,omitempty"`
	Changed  bool   `json:"changed"`
	// Repaired says that what was there did not load.
	Repaired bool `json:"repaired,omitempty"`
}

// Install makes a bundle the layer in dir, in one step. It refuses one that is not newer than a different one there,
// unless none of the trusted keys vouches for that one.
func Install(bundle *signed.Bundle, dir string, trusted []signed.Key) (Installed, error) {
	result := Installed{Path: filepath.Join(dir, policy.PulledName), Revision: bundle.Layer.Revision()}
	revision, err := ParseRevision(result.Revision)
	if err != nil {
		return result, err
	}
	bundle, err = withoutSecret(bundle, revision)
	if err != nil {
		return result, err
	}
	if len(bundle.Pack()) > policy.MaxPolicyBytes {
		return result, fmt.Errorf("its layer is larger than the limit of %d bytes", policy.MaxPolicyBytes)
	}
	if err := createFolder(dir); err != nil {
		return result, err
	}
	// Without the lock, the slower of two pulls could put an older bundle over a newer one.
	// It is private, since whoever can open it can hold it.
	lock, err := lockedfile.OpenFile(filepath.Join(dir, ".pull.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return result, err
	}
	defer lock.Close()
	present, err := presentIn(dir, publicKeys(trusted))
	if err != nil {
		return result, err
	}
	result.Previous = present.layer.Revision()
	isSame := maps.EqualFunc(present.layer, bundle.Layer, bytes.Equal)
	if isSame && present.loads && present.isVouched && present.key == bundle.Key {
		return result, nil
	}
	if err := checkNewer(revision, result.Previous, isSame || !present.isVouched); err != nil {
		return result, err
	}
	err = keep(bundle, dir)
	result.Changed, result.Repaired = err == nil, err == nil && present.exists && !present.loads
	return result, err
}

// keep leaves a layer that loads after each of its steps: without the key's file, the key beside the signature is used.
func keep(bundle *signed.Bundle, dir string) error {
	const readable = 0o644
	keyFile, key := filepath.Join(dir, policy.PulledKeyName), []byte(bundle.Key.Text)
	if present, _ := textfile.ReadBytes(keyFile, maxKeyBytes); !bytes.Equal(present, key) {
		if err := os.Remove(keyFile); err != nil && !textfile.IsAbsent(err) {
			return err
		}
	}
	if err := textfile.Replace(filepath.Join(dir, policy.PulledName), bundle.Pack(), readable); err != nil {
		return err
	}
	return textfile.Replace(keyFile, key, readable)
}

// createFolder overrides the umask: a system layer that users cannot read denies all their calls.
func createFolder(dir string) error {
	if _, err := os.Stat(dir); !textfile.IsAbsent(err) {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.Chmod(dir, 0o755)
}

// pulled is what an earlier pull left in a folder.
type pulled struct {
	// layer is as it was signed if isVouched, and otherwise as a release that kept no signature wrote it, or nil.
	layer     policy.Source
	isVouched bool
	// key is the one in the key's file.
	key           signed.Key
	exists, loads bool
}

func presentIn(dir string, trusted []signed.Key) (present pulled, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return present, err
	}
	files := policy.Source{}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == policy.PulledName, name == policy.PulledKeyName:
			files[name], _ = policy.FolderAt(dir).Read(name) // What cannot be read is replaced.
		case policy.IsLayerFile(name):
			return present, fmt.Errorf("%s was not pulled, and is not overwritten; move it away first", filepath.Join(dir, name))
		}
	}
	_, present.exists = files[policy.PulledName]
	present.key.Text = string(files[policy.PulledKeyName])
	loaded, err := signed.Open(files)
	present.loads = err == nil
	if signed.IsUnverified(loaded) {
		present.layer = loaded
	} else if kept, err := signed.Unpack(files[policy.PulledName]); err == nil {
		if read, err := signed.Read(kept.Archive, trusted...); err == nil {
			present.layer, present.isVouched = read.Layer, true
		}
	}
	return present, nil
}

func checkNewer(offered Revision, installed string, mayBeEqual bool) error {
	// With nothing installed this is the zero Revision, which is older than any.
	current, _ := ParseRevision(installed)
	switch order := offered.compare(current); {
	case order < 0:
		return fmt.Errorf("its revision %s is older than the installed %s; to go back, build the old layer with a new revision", offered, installed)
	case order == 0 && !mayBeEqual:
		return fmt.Errorf("it differs from the installed revision %s but is no newer; build it with a new revision", installed)
	}
	return nil
}
