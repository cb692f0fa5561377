package shell_test

import (
	"os"
	"slices"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/shell"
)

func TestASourcedFilesValuesStayOutOfTheAnalysis(t *testing.T) {
	root := smallProject(t)
	if err := os.WriteFile(root+"/.env", []byte("export HUSKY=0 DB=correct-horse\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	analysis, err := shell.Analyze(shell.Request{Command: ". ./.env; export STAGE=production; ls", Cwd: root, Home: root})
	if err != nil {
		t.Fatal(err)
	}
	got := analysis.Calls[len(analysis.Calls)-1].Variables
	if want := []string{"HUSKY=0", "DB", "STAGE=production"}; !slices.Equal(got, want) {
		t.Errorf("the variables are %q, want %q", got, want)
	}
}
