package terminal

import (
	"encoding/json"
	"testing"
)

const hostile = "a\x1b[2J\r\x7f\u009b\u202e é\t\n"

func TestNoControlCharacterGetsThrough(t *testing.T) {
	if got, want := Safe(hostile), `a\x1b[2J\r\u007f\u009b\u202e é`+"\t\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJSONKeepsItsMeaning(t *testing.T) {
	encoded, _ := json.Marshal(hostile)
	var got string
	if err := json.Unmarshal([]byte(Safe(string(encoded))), &got); err != nil || got != hostile {
		t.Errorf("got %q, %v", got, err)
	}
}
