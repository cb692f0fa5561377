//go:build unix

package hashing

import (
	"errors"
	"os"
	"slices"
	"syscall"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

func TestLinksAndSpecialFiles(t *testing.T) {
	h, dir := newHasher(t)
	write(t, dir, "outside/t", "1", "in/a", "")
	must(t, syscall.Mkfifo(dir+"/in/fifo", 0o600))
	must(t, syscall.Mkfifo(dir+"/in/.gitignore", 0o600))
	for name, target := range map[string]string{"file": "../outside/t", "folder": "../outside", "up": ".", "self": "self", "gone": "none", "pipe": "fifo"} {
		must(t, os.Symlink(target, dir+"/in/"+name))
	}
	before := hashTree(t, h, dir+"/in", "**")
	wantFiles(t, before, "a file")
	wantFiles(t, hashTree(t, h, dir+"/in", "folder/**"), "folder/t")
	write(t, dir, "outside/t", "22")
	if changed := Changed(before.Manifest, hashTree(t, h, dir+"/in", "**").Manifest); !slices.Equal(changed, []string{"file"}) {
		t.Errorf("changed: %q", changed)
	}
	if _, err := h.File(t.Context(), dir+"/in/fifo", nil); !errors.Is(err, textfile.ErrNotRegular) {
		t.Error(err)
	}
}
