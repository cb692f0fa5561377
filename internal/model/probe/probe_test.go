package probe

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

type call struct {
	Program string   `json:"program"`
	Args    []string `json:"args,omitempty"`
	Wraps   bool     `json:"wraps,omitempty"`
}

type line struct {
	Calls []*call `json:"calls"`
}

type sample struct {
	line
	Tool  *call                     `json:"tool"`
	Notes map[string]map[string]int `json:"notes"`
	Words []string                  `json:"words"`
}

func compileText(t *testing.T, text string) (Test, error) {
	var p Probe
	var data any
	if json.Unmarshal([]byte(text), &p) != nil || json.Unmarshal([]byte(`{"rows": {"a": {"programs": ["MAKE"]}}}`), &data) != nil {
		t.Fatalf("%s is no probe", text)
	}
	return Compiler{reflect.TypeFor[sample](), data}.Compile([]Probe{p})
}

func TestWhatHolds(t *testing.T) {
	subject := &Subject{Layer: "user", Input: reflect.ValueOf(&sample{
		line:  line{[]*call{{Program: "git", Args: []string{"push"}}, {Program: "xargs", Args: []string{"bin/Make.exe"}, Wraps: true}}},
		Notes: map[string]map[string]int{"user:seen": {"git": 1}}, Words: []string{"USH"},
	})}
	for text, want := range map[string]bool{
		`{"at": "tool"}`:                 false,
		`{"at": "tool.program"}`:         false,
		`{"at": "tool", "absent": true}`: true,
		`{"at": ["tool", "calls"]}`:      true,
		`{"at": "notes.{layer}:seen"}`:   true,
		`{"at": "notes.project:seen"}`:   false,

		`{"at": "calls.*.args.*", "is": "data.rows.*.programs.*"}`:        true,
		`{"at": "calls.*.program", "is": "data.rows.*.programs.*"}`:       false,
		`{"at": "calls.*.program", "is": []}`:                             false,
		`{"at": "calls.*.args.*", "holds": "words.*"}`:                    true,
		`{"at": "calls.*.args.*", "holds": ["pull"]}`:                     false,
		`{"at": "calls.*.args.*", "like": ["^p.*h$"]}`:                    true,
		`{"at": "calls.*.args.*", "like": ["^x"]}`:                        false,
		`{"at": "calls.*.program", "keyOf": "notes.*"}`:                   true,
		`{"at": "calls.*.args.*", "keyOf": "notes.*"}`:                    false,
		`{"at": "calls.*.program", "notKeyOf": "notes.{layer}:seen"}`:     true,
		`{"at": "calls.*.program", "is": ["git"], "notKeyOf": "notes.*"}`: false,

		`{"at": "calls.*", "all": [{"at": "wraps"}, {"at": "program", "is": ["git"]}]}`: false,
		`{"at": "calls.*", "any": [{"at": "wraps"}, {"at": "program", "is": ["cp"]}]}`:  true,
	} {
		test, err := compileText(t, text)
		if err != nil || test(subject) != want {
			t.Errorf("%s: want %v; %v", text, want, err)
		}
	}
}

func TestAProbeThatCouldNeverHoldIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"at": "calls.*.programme"}`:                   `never has "programme"`,
		`{"at": "calls.program"}`:                       `never has "program"`,
		`{"at": "calls.*", "any": [{"at": "tool"}]}`:    `never has "tool"`,
		`{"at": "calls", "is": ["git"]}`:                "is no text",
		`{"at": "tool.program", "keyOf": "words"}`:      "is no object",
		`{"at": "tool.program", "is": "data.rows.b.*"}`: "has none there",
	} {
		if _, err := compileText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
