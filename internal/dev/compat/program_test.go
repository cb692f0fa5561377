package compat

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestAProgramForTheReleasedAPIBuildsAndBehavesAsBefore(t *testing.T) {
	want, err := os.ReadFile(snapshots + "program/want.txt")
	if err != nil {
		t.Fatal(err)
	}
	var problems strings.Builder
	command := exec.CommandContext(t.Context(), "go", "run", snapshots+"program", t.TempDir())
	command.Stderr = &problems
	got, err := command.Output()
	if err != nil || string(got) != string(want) {
		t.Errorf("%v %s\ngot:\n%s\nwant:\n%s", err, &problems, got, want)
	}
}
