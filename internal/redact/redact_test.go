package redact

import (
	"encoding/json"
	"strings"
	"testing"
)

// Made-up tokens are put together here, so that no scanner takes this file for a leak.
var filler = strings.Repeat("aB3", 12)

func TestPatterns(t *testing.T) {
	for template, secrets := range map[string][]string{
		"export DB_PASSWORD=@; run": {"s3cr3t", "x"}, `API_KEY="@" run`: {"two words"}, "tool --token @ --fast": {"s3cr3t"}, "tool --client-secret=@": {"s3cr3t"},
		`{"access_token": "@"}`: {"s3cr3t"}, "password: @": {"s3cr3t"}, "curl -H 'Authorization: Basic @' u": {"dXNlcjpwYXNz"}, "curl -H 'Cookie: @' u": {"id=1; b=2"},
		"curl -u me:@ u": {"s3cr3t"}, "mysql -u root -p@ db": {"s3cr3t"}, "sshpass -p @ ssh h": {"s3cr3t"}, "redis-cli -a @ ping": {"s3cr3t"},
		"https://h/p?token=@&a=b": {"s3cr3t"},
		"echo @ done": {
			"sk-" + filler, "sk_live_" + filler, "ghp_" + filler, "github_pat_" + filler, "glpat-" + filler, "AKIA" + strings.Repeat("A2", 8), "AIza" + filler,
			"xoxb-" + filler, "npm_" + filler, "hf_" + filler, "eyJ" + filler + "." + filler + ".x", "-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----",
		},
	} {
		for _, secret := range secrets {
			if got, want := new(Redactor).Text(strings.Replace(template, "@", secret, 1)), strings.Replace(template, "@", Mark, 1); got != want {
				t.Errorf("%s: got %q, want %q", secret, got, want)
			}
		}
	}
	if got := new(Redactor).Text("psql postgres://me:s3cr3t@db/x"); got != "psql postgres://me:"+Mark+"@db/x" {
		t.Error(got)
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{
		"git commit -m 'fix the token parser'", "export TOKEN=$GITHUB_TOKEN", `curl -H "Authorization: Bearer $TOKEN" u`, "ssh -p 2222 host", "mkdir -p a/b",
		"grep -r password src", "https://example.com:8080/a", "docker login --password-stdin", "pip install scikit-learn",
	} {
		if got := new(Redactor).Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestALearntSecretGoesWhereItStandsAlone(t *testing.T) {
	var r Redactor
	r.Learn("DB_PASSWORD=test API_TOKEN=s3cr3t-x tool --token 1234")
	for text, want := range map[string]string{
		"test": Mark, "me:test@h": "me:" + Mark + "@h", "-ptest": "-p" + Mark, "test test": Mark + " " + Mark, "/a/s3cr3t-x.txt": "/a/" + Mark + ".txt",
		// Evidence is keyed by paths and digests, which a weak password must not spoil.
		"/home/me/test/a": "", "/a/test": "", "rule.tested": "", "testtest": "", "ab1234cd": "",
	} {
		if want == "" {
			want = text
		}
		if got := r.Text(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{"", `a"b\`, "password=\"x\\\" y\"", "token=\x00\xff", "<&> \u2028 ghp_" + filler} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var before, after map[string][]string
		document, _ := json.Marshal(map[string][]string{"key": {text, "tool --password made-up-0"}})
		if err := json.Unmarshal(document, &before); err != nil {
			t.Fatal(err)
		}
		var r Redactor
		clean, changed := r.JSON(document)
		if err := json.Unmarshal(clean, &after); err != nil || !changed || after["key"][0] != r.Text(before["key"][0]) || after["key"][1] != "tool --password "+Mark {
			t.Errorf("%s became %s (%v)", document, clean, err)
		}
	})
}

func TestAClusterOfOptionsDoesNotSpellASecret(t *testing.T) {
	var r Redactor
	r.Learn("mysql -pab1c")
	if got, _ := r.JSON([]byte(`["-pab1c","-p","-a","-b","-1","-c","-v"]`)); string(got) != `["-p`+Mark+`","-v"]` {
		t.Errorf("%s", got)
	}
}

// BenchmarkLargeCommand does what one decision does to a command of 5 MB.
func BenchmarkLargeCommand(b *testing.B) {
	for name, piece := range map[string]string{
		"mentions": "one more line with the word token in it\n", "secrets": "one more line with token=abc-123 in it\n", "one-line": "curl eyJ-token ://",
	} {
		command := strings.Repeat(piece, 5<<20/len(piece))
		document, _ := json.Marshal(map[string]string{"command": command})
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				var r Redactor
				r.Learn(command)
				r.JSON(document)
			}
		})
	}
}
