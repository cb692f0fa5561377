package provenance

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// Exported counts the files of a crate.
type Exported struct {
	Runs   int `json:"runs"`
	Copied int `json:"copied"`
	// Described are those that it only names, with their hashes.
	Described int `json:"described"`
}

// WriteCrate makes a Process Run Crate in a folder that is new or empty.
func (c *Chain) WriteCrate(dir string, options CrateOptions) (Exported, error) {
	if slices.ContainsFunc(c.files(c.target), func(version Version) bool { return slices.Contains(c.Changed, version) }) {
		return Exported{}, fmt.Errorf("%s is not what its last run wrote, so no crate can vouch for it; `skillgate actions` says what to run", c.File)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 { // Any other trouble shows when it is written to.
		return Exported{}, fmt.Errorf("%s is not empty; name a new folder for the crate", dir)
	}
	built := newCrate(c, options)
	done := Exported{Runs: len(c.Receipts), Copied: len(built.copies)}
	for _, node := range built.graph {
		if node.AlternateName != "" {
			done.Described++
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return done, err
	}
	for _, name := range built.copies {
		if err := copyFile(c.project.absolute(name), filepath.Join(dir, name), built.byID[pathID(name)].SHA256); err != nil {
			return done, err
		}
	}
	metadata, err := json.MarshalIndent(struct {
		Context []string  `json:"@context"`
		Graph   []*entity `json:"@graph"`
	}{[]string{specification + "/context", runTerms}, built.graph}, "", "  ")
	if err != nil {
		return done, err
	}
	return done, textfile.Replace(filepath.Join(dir, metadataName), append(metadata, '\n'), 0o644)
}

func copyFile(from, to, want string) error {
	source, info, err := textfile.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(target, hash), source)
	if err == nil && hex.EncodeToString(hash.Sum(nil)) != want {
		err = fmt.Errorf("%s changed while the crate was being written", from)
	}
	return errors.Join(err, target.Close())
}
