package githook

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/facts/content/paper"
)

func TestReadPushTakesWhatGitSends(t *testing.T) {
	id, none := strings.Repeat("a", 64), strings.Repeat("0", 64)
	lines := "HEAD@{1 day ago} " + id + " refs/heads/new " + none + "\r\n(delete) " + none + " refs/heads/old " + id + "\n"
	push, err := ReadPush("origin", lines)
	want := []paper.ExactRef{{Source: "HEAD@{1 day ago}", Object: id, Destination: "refs/heads/new"}}
	if err != nil || !slices.Equal(push.Refs, want) {
		t.Errorf("got %+v, %v", push, err)
	}
}

func TestFolderNamesStayTextInTheScript(t *testing.T) {
	for _, projects := range [][]string{{"."}, {".", "it's $(here)", "-x", `a -- "$@" b`}} {
		if got := projectsOf(script("skillgate", "", projects)); !slices.Equal(got, projects) {
			t.Errorf("got %q, want %q", got, projects)
		}
	}
}

func TestLinesAfterTheScriptAreKeptAndHideNoDenial(t *testing.T) {
	text := script("skillgate", "", []string{"a", "b"}) + "echo mine\n"
	if got := projectsOf(text); !slices.Equal(got, []string{"a", "b"}) || addedTo(text) != "echo mine\n" {
		t.Errorf("got the projects %q and the lines %q", got, addedTo(text))
	}
	hook := exec.Command("sh", "-c", "skillgate() { return 1; }\n"+text)
	if output, err := hook.Output(); err == nil || len(output) > 0 {
		t.Errorf("after a denial the hook printed %q and gave %v", output, err)
	}
}

func TestNotesAreNoContent(t *testing.T) {
	id := strings.Repeat("a", 40)
	push, err := ReadPush("origin", "refs/notes/commits "+id+" refs/notes/commits "+id)
	if err != nil || len(push.Refs) > 0 {
		t.Errorf("got %v, %v", push.Refs, err)
	}
}
