package cli

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/author/bundles"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// `bundle build` makes no broken bundle, but another tool or a newer release may.
func TestPullOverHTTPRefusesASignedLayerThatDoesNotLoad(t *testing.T) {
	home := t.TempDir()
	skillgate := func(args ...string) (string, error) {
		command := exec.Command("skillgate", args...)
		command.Dir, command.Env = home, []string{"HOME=" + home}
		output, err := command.CombinedOutput()
		return string(output), err
	}
	_, keygenErr := skillgate("bundle", "keygen", "team")
	key, err := bundles.ReadPrivateKey(filepath.Join(home, "team.key"))
	if err := errors.Join(keygenErr, err); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(home)))
	defer server.Close()
	for _, step := range []struct{ revision, file, text, want string }{
		{"1", policy.FileName, `{"version": 1}`, "Installed revision 1"},
		{"2", policy.FileName, `{"version": 1, "rules": 3}`, "layer is as it was: policy.json"},
		{"3", "mine.rego", "package skillgate.rules.mine\n\nfindings contains unbound\n", "layer is as it was: mine.rego"},
	} {
		revision, _ := bundles.ParseRevision(step.revision)
		archive, err := bundles.Build(policy.Source{step.file: []byte(step.text)}, revision, key)
		if err := errors.Join(err, os.WriteFile(filepath.Join(home, "bundle.tar.gz"), archive, 0o600)); err != nil {
			t.Fatal(err)
		}
		output, _ := skillgate("bundle", "pull", server.URL+"/bundle.tar.gz", "--key", "team.pub")
		installed, err := core.Location{Path: filepath.Join(home, ".config", "skillgate")}.Read()
		if !strings.Contains(output, step.want) || installed.Revision() != "1" {
			t.Errorf("revision %q is installed (%v) after: %s", installed.Revision(), err, output)
		}
	}
}
