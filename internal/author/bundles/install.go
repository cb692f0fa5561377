package bundles

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// Installed says what Install did.
type Installed struct {
	Path     string `json:"path"`
	Revision string `json:"revision"`
	// Previous is the revision that was there before, if any.
	Previous string `json:"previous,omitempty"`
	Changed  bool   `json:"changed"`
}

// Install makes a layer that Read gave the one in dir, in one step. It refuses one that is not newer than a different one there.
func Install(source policy.Source, dir string) (Installed, error) {
	result := Installed{Path: filepath.Join(dir, policy.PulledName), Revision: source.Revision()}
	packed := source.Pack()
	if len(packed) > policy.MaxFileBytes {
		return result, fmt.Errorf("its layer is larger than the limit of %d bytes", policy.MaxFileBytes)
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
	present, err := presentIn(dir)
	if err != nil {
		return result, err
	}
	result.Previous = present.Revision()
	if bytes.Equal(present.Pack(), packed) {
		return result, nil
	}
	if err := checkNewer(result.Revision, result.Previous); err != nil {
		return result, err
	}
	err = textfile.Replace(result.Path, packed, 0o644)
	result.Changed = err == nil
	return result, err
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

// presentIn gives the pulled layer in a folder; none if it is damaged, so that a pull repairs it.
func presentIn(dir string) (policy.Source, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if name := entry.Name(); name != policy.PulledName && policy.IsLayerFile(name) {
			return nil, fmt.Errorf("%s was not pulled, and is not overwritten; move it away first", filepath.Join(dir, name))
		}
	}
	packed, err := textfile.ReadBytes(filepath.Join(dir, policy.PulledName), policy.MaxFileBytes)
	if err != nil && !textfile.IsAbsent(err) {
		return nil, err
	}
	present, _ := policy.Source{policy.PulledName: packed}.Unpack()
	return present, nil
}

func checkNewer(offered, installed string) error {
	next, err := ParseRevision(offered)
	if err != nil {
		return err
	}
	// With nothing installed this is the zero Revision, which is older than any.
	current, _ := ParseRevision(installed)
	switch order := next.compare(current); {
	case order < 0:
		return fmt.Errorf("its revision %s is older than the installed %s; to go back, build the old layer with a new revision", offered, installed)
	case order == 0:
		return fmt.Errorf("it differs from the installed revision %s but is no newer; build it with a new revision", installed)
	}
	return nil
}
