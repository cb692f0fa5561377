package hooksettings

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// backup is a settings file before Install. Before is nil if there was none.
type backup struct {
	Before      []byte `json:"before"`
	AfterDigest string `json:"afterDigest"`
}

func (e *Editor) backupPath(d *document) string {
	return filepath.Join(e.StateDir, "settings", store.Digest([]byte(d.path))+".json")
}

// keepOriginal may fail unnoticed: without a backup, Uninstall edits the hooks out.
func (e *Editor) keepOriginal(d *document) {
	encoded, err := json.Marshal(backup{d.raw, store.Digest(d.Bytes())})
	if err == nil && e.StateDir != "" && os.MkdirAll(filepath.Dir(e.backupPath(d)), 0o700) == nil {
		_ = textfile.Replace(e.backupPath(d), encoded, 0o600)
	}
}

// original gives the file as it was before Install, unless someone has edited it since.
func (e *Editor) original(d *document) ([]byte, bool) {
	var kept backup
	encoded, err := textfile.ReadBytes(e.backupPath(d), 2*maxSettingsBytes)
	if err != nil || json.Unmarshal(encoded, &kept) != nil {
		return nil, false
	}
	_ = os.Remove(e.backupPath(d)) // A leftover is harmless: its digest matches no later file.
	return kept.Before, kept.AfterDigest == store.Digest(d.raw)
}
