package event

import (
	"errors"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// readAll gives each event's session, or its error.
func readAll(t testing.TB, text string) (got []string) {
	for stream := NewStream(strings.NewReader(text)); ; {
		e, err := stream.Next()
		switch _, malformed := errors.AsType[MalformedError](err); {
		case errors.Is(err, io.EOF):
			return got
		case malformed:
			got = append(got, err.Error())
		case err != nil:
			t.Fatal(err)
		default:
			got = append(got, e.Session)
		}
	}
}

func TestStreamsAsPeopleSaveThem(t *testing.T) {
	const a, b = `{"session":"a}\""}`, `{"session":"b"}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(a + "\r\n" + b + "\r\n")
	for name, text := range map[string]string{
		"lines": a + "\n" + b + "\n", "no last newline": a + "\n" + b, "one line": a + " " + b, "blank lines": "\n\n" + a + "\r\n\r\n" + b,
		"joined files": "\uFEFF" + a + "\n\uFEFF" + b, "UTF-16": utf16, "CR": a + "\r" + b + "\r",
		"indented": "{\n  \"tool\": {\n    \"kind\": \"other\"\n  },\n  \"session\": \"a}\\\"\"\n}\n" + b,
		"folded":   `{"cwd": "/",` + "\n" + ` "session":"a}\""}` + b,
	} {
		if got := strings.Join(readAll(t, text), " "); got != `a}" b` {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestABrokenEventCostsOneDecision(t *testing.T) {
	for broken, want := range map[string]string{
		"hello": "not a JSON object", "[1, 2]": "a JSON array", "null": "not a JSON object", `{"session": "a`: "not valid JSON", `{"session": "a"`: "not valid JSON",
		`{"session": "a",`: "not valid JSON", "{": "not valid JSON", `{"session": 7}`: `"session" cannot be a JSON number`, `{"time": "noon"}`: "noon", `{broken}`: "not valid JSON",
	} {
		got := readAll(t, `{"session":"a"}`+"\n"+broken+"\n"+`{"session":"b"}`)
		if len(got) != 3 || got[2] != "b" || !strings.HasPrefix(got[1], "line 2: ") || !strings.Contains(got[1], want) {
			t.Errorf("%s: got %q", broken, got)
		}
	}
}

func FuzzStream(f *testing.F) {
	f.Add("{\n\"session\": \"a\"\n}\n{\"tool\":{\"changes\":[{}]}}x")
	f.Fuzz(func(t *testing.T, text string) {
		if got := readAll(t, text); len(got) > 2*len(text) {
			t.Errorf("%d events from %d bytes", len(got), len(text))
		}
	})
}
