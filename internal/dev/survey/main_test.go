package main

import (
	"strings"
	"testing"
)

func TestSurveyCountsObjectionsByRule(t *testing.T) {
	var out strings.Builder
	if err := survey(t.Context(), strings.NewReader(`"ls"`+"\n"+`"rm -rf ~"`+"\n"+`"pdftotext a.pdf"`), t.TempDir(), &out); err != nil {
		t.Fatal(err)
	}
	if want := "3 commands\n1 delete.protected\n1 format.skill\n"; !strings.HasSuffix(out.String(), want) {
		t.Errorf("got %s", out.String())
	}
}

func TestSurveyNamesABadEntry(t *testing.T) {
	err := survey(t.Context(), strings.NewReader(`"ls" 3`), t.TempDir(), &strings.Builder{})
	if err == nil || !strings.Contains(err.Error(), "entry 2") {
		t.Errorf("got %v", err)
	}
}
