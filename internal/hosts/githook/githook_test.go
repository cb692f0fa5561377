package githook

import (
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
