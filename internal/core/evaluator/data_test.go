package evaluator_test

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

func TestDataLoadsHoweverItWasSaved(t *testing.T) {
	for name, source := range map[string]policy.Source{
		"JSON with a mark": {"a/data.json": []byte("\uFEFF{\r\n\"b\": [9007199254740993]\r\n}\r\n")},
		"YAML with a mark": {"a/data.yaml": []byte("\uFEFF---\r\nb:\r\n  - 9007199254740993\r\n---\r\n")},
		"UTF-16":           {"a/b/data.yml": []byte("\xff\xfe" + strings.Join(strings.Split("- 9007199254740993", ""), "\x00") + "\x00")},
		"two files":        {"data.json": []byte(`{"a": {}}`), "a/b/data.json": []byte(`[9007199254740993]`), "other.json": []byte("{")},
	} {
		document, problems := evaluator.LayerData(source, strings.Clone)
		encoded, err := json.Marshal(document)
		if problems != nil || err != nil || string(encoded) != `{"a":{"b":[9007199254740993]}}` {
			t.Errorf("%s: %s, %v, %v", name, encoded, problems, err)
		}
	}
}

func TestBadDataNamesItsCause(t *testing.T) {
	for text, says := range map[string]string{
		"":                    "data.yaml: it is empty",
		"- a":                 "data.yaml: document must be of type object",
		"a: 1\n b: 2":         "line 2",
		"a: 1\n---\nb: 2":     "a second document starts at line 2",
		"a\x00:\x00":          "zero bytes",
		"skillgate: {lib: 1}": "data.yaml: a layer's data cannot enter",
		"a: &a [*a]":          "its aliases stand for more",
		"a: &a " + strings.Repeat("x", 9999) + "\nb: [" + strings.Repeat("*a,", 999) + "]": "its aliases stand for more",
	} {
		_, problems := evaluator.LayerData(policy.Source{"data.yaml": []byte(text)}, strings.Clone)
		if !strings.Contains(problems.Error(), says) {
			t.Errorf("%.20q gave %q", text, problems.Error())
		}
	}
}

func TestEachLayerSeesItsOwnDataAsItIsNow(t *testing.T) {
	layer := func(rule, word string) fstest.MapFS {
		files := moduleLayer(header + `findings contains {"rule": "` + rule + `", "reason": data.words.first}`)
		files["words/data.yaml"] = &fstest.MapFile{Data: []byte("first: " + word)}
		return files
	}
	project := layer("project.saw", "b")
	e := openLayers(t, layer("user.saw", "a"), project)
	call := readEvent(t.TempDir())
	for _, word := range []string{"b", "c"} {
		project["words/data.yaml"].Data = []byte("first: " + word)
		decision := e.Decide(t.Context(), call)
		if finding(decision, "user.saw").Reason != "a" || finding(decision, "project.saw").Reason != word {
			t.Errorf("got %+v", decision)
		}
	}
}
