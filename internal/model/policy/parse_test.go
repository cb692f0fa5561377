package policy

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	hash        = "abababababababababababababababababababababababababababababababab"
	cleanPolicy = `{"version": 1,
"protect": ["训练.py"],
"rules": [{"id": "a", "when": {"command": ["git push"]}, "require": [{"passed": "make", "within": "90s"}]}],
"actions": [{"command": "x", "files": [{"path": "a", "role": "input", "sha256": "` + hash + `"}], "rulings": [], "assertions": [],
"estimates": {"wallSeconds": 1, "cpuSeconds": 0, "outputBytes": 0, "networkRequests": 0}}]}
`
)

func normalForm(t *testing.T, text string) string {
	t.Helper()
	parsed, problems := Parse([]byte(text), FileName, "/home/a")
	if parsed == nil {
		t.Fatal(problems)
	}
	parsed.SHA256 = ""
	encoded, _ := json.Marshal(parsed)
	return string(encoded)
}

func TestAPolicyAsEditorsSaveIt(t *testing.T) {
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, mark).NewEncoder().String(cleanPolicy)
		return text
	}
	for name, text := range map[string]string{
		"BOM and CRLF":      "\uFEFF" + strings.ReplaceAll(cleanPolicy, "\n", "\r\n"),
		"CR with a comment": strings.ReplaceAll("// ours\n"+cleanPolicy, "\n", "\r"),
		"PowerShell":        utf16(unicode.LittleEndian, unicode.UseBOM),
		"big-endian":        utf16(unicode.BigEndian, unicode.UseBOM),
		"upper-case hash":   strings.ReplaceAll(cleanPolicy, hash, strings.ToUpper(hash)),
		"comments, commas":  strings.ReplaceAll(cleanPolicy, "}]}\n", "},], /* [ */ }\n// end"),
		"an unknown key":    strings.Replace(cleanPolicy, "{", `{"owner": "data team",`, 1),
		"a lone pattern":    strings.Replace(cleanPolicy, `["git push"]`, `"git push"`, 1),
		"version 1.0":       strings.Replace(cleanPolicy, "1,", "1.0,", 1),
	} {
		if got, want := normalForm(t, text), normalForm(t, cleanPolicy); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		_, problems := Parse([]byte(utf16(order, unicode.IgnoreBOM)), "policy.json", "")
		if want := "policy.json:1: it contains zero bytes, as UTF-16 without a byte order mark does; save it as UTF-8"; problems.Error() != want {
			t.Errorf("UTF-16, no mark: got %v", problems)
		}
	}
}

func TestAnErrorGivesFileLinePathAndCause(t *testing.T) {
	for want, edit := range map[string][2]string{
		`policy.json:2: $.protcet: unknown key "protcet"; did you mean "protect"?`:       {"protect", "protcet"},
		`policy.json:3: $.rules[0].When: unknown key "When"; did you mean "when"?`:       {"when", "When"},
		`$.rules[0].requires: unknown key "requires"; did you mean "require"?`:           {"require", "requires"},
		`policy.json:4: $.actions[0].files[0].sha256: must be a SHA-256 of 64 hex`:       {hash, "abc"},
		`policy.json:5: $.actions[0].estimates.wallSeconds: expected number`:             {`"wallSeconds": 1`, `"wallSeconds": null`},
		`policy.json:3: $.rules[0].require[0].within: must be a duration`:                {"90s", "90 s"},
		`policy.json:3: $.protect: the key "protect" stands twice`:                       {`"rules"`, `"protect": [], "rules"`},
		`policy.json:3: not valid JSON at column 1`:                                      {`.py"],`, `.py"]`},
		`policy.json:2: the file is neither UTF-8 nor UTF-16`:                            {"训练", "\xd1\xb5\xc1\xb7"},
		`$.rules[0].when.command: the pattern "git push | x" cannot be used`:             {"git push", "git push | x"},
		`$.rules[0].when: it names no command`:                                           {`"command": ["git push"]`, `"programs": ["git"]`},
		`$.rules[0].when.read: "[a" is not a valid glob`:                                 {`"command": ["git push"]`, `"read": ["[a"]`},
		`$.rules[0].require[0]: "in", "unchanged", "outputIncludes" and "within" belong`: {`"passed": "make",`, ""},
		`$.rules[0].require[0].unchanged: "../x" must be a glob of files in the project`: {`"within": "90s"`, `"unchanged": ["../x"]`},
		`$.rules[1].id: $.rules[0] has the id "a" too`:                                   {`"rules": [`, `"rules": [{"id": "a", "when": {"tool": "x"}},`},
		`$.version: must be the number 1 or 2, without quotes`:                           {`"version": 1`, `"version": "1"`},
		`write a backslash as`:                     {"训练", `C:\Users`},
		`$.rules[0].require[0].within: must be <=`: {`"90s"`, "1e30"},
		`nests deeper than 100 levels`:             {`"version": 1`, `"version": ` + strings.Repeat("[", 1_000_000)},
	} {
		parsed, problems := Parse([]byte(strings.Replace(cleanPolicy, edit[0], edit[1], 1)), FileName, "")
		if parsed != nil || !strings.Contains(problems.Error(), want) {
			t.Errorf("want %s\n got %v", want, problems)
		}
	}
}

func TestABareNumberIsSecondsWithAWarning(t *testing.T) {
	for _, written := range []string{`90`, `"90"`, `90.0`} {
		parsed, problems := Parse([]byte(`{"version": 1, "ttl": `+written+`}`), "policy.json", "")
		if parsed == nil || *parsed.TTL != 90_000 || len(problems) != 1 || !strings.Contains(problems[0].Message, "read as seconds") {
			t.Errorf("%s: got %v", written, problems)
		}
	}
}

func TestAnUnknownKeyIsAWarningThatNamesTheNearest(t *testing.T) {
	parsed, problems := Parse([]byte(`{"version": 1, "protected": ["x"]}`), FileName, "")
	if parsed == nil || len(problems) != 1 || !problems[0].Warning || !strings.Contains(problems[0].Message, `"protect"`) {
		t.Errorf("got %+v", problems)
	}
}

func TestARequiredFragmentIsNoPartOfALongerWord(t *testing.T) {
	var fragment Fragment
	if err := json.Unmarshal([]byte(`"-t 16"`), &fragment); err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]bool{"a -t 16": true, "-t 16 b": true, "a '-t 16'": true, "a -t 160": false, "a -t 16.5": false, "a --t 16": false, "a -t 16k": false} {
		if got := regexp.MustCompile(fragment.Pattern).MatchString(command); got != want {
			t.Errorf("%q: got %v", command, got)
		}
	}
}

func TestGlobsAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct {
		glob, path string
		foldCase   bool
		want       bool
	}{
		{"./db/**", "db/a/b.sql", false, true}, {"db/", "db/a", false, true}, {`db\**`, "db/a", false, true}, {`src\*.go`, "src/a.go", false, true},
		{"~/.aws/*", "/home/[a]/.aws/config", false, true}, {"**/.env", ".ENV", true, true}, {"**/.env", ".ENV", false, false}, {"*.go", "a/b.go", false, false},
	} {
		compiled, err := compilePathGlob(c.glob, "/home/[a]", c.foldCase)
		if err != nil || regexp.MustCompile(compiled.Regexp).MatchString(c.path) != c.want {
			t.Errorf("%+v: got %+v, %v", c, compiled, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(cleanPolicy))
	f.Add([]byte(`{"version":1,"rules":[{"id":"a","when":{"read":["{a,b}/**"],"finish":"*"},"require":[{"notAfter":{"tool":"x*"}}]}],"artifact":{"allowNew":7}}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		if parsed, problems := Parse(content, FileName, "/home/a"); (parsed == nil) != problems.HasError() {
			t.Errorf("the policy is %v with the problems %v", parsed, problems)
		}
	})
}
