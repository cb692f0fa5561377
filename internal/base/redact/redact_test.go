package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// Made-up tokens are put together here, so that no scanner takes this file for a leak.
var filler, hex = strings.Repeat("aB3", 12), strings.Repeat("0f3a", 8)

func TestPatterns(t *testing.T) {
	for template, secrets := range map[string][]string{
		"export DB_PASSWORD=@; run": {"s3cr3t", "x", "a,b", `a\ b`}, `API_KEY="@" run`: {"two words", `a\"b`}, "--set db.password=@,a=b": {"s3cr3t"},
		"tool --token @ --fast": {"s3cr3t"}, "tool --client-secret=@": {"s3cr3t"},
		`{"access_token": "@"}`: {"s3cr3t"}, "password: @": {"s3cr3t"}, "curl -H 'Authorization: Basic @' u": {"dXNlcjpwYXNz"}, "curl -H 'Cookie: @' u": {"id=1; b=2"},
		"curl -u me:@ u": {"s3cr3t"}, "mysql -u root -p@ db": {"s3cr3t"}, "sshpass -p @ ssh h": {"s3cr3t"}, "redis-cli -a @ ping": {"s3cr3t"},
		"https://h/p?token=@&a=b": {"s3cr3t"}, `curl -d "{\"password\": \"@\"}" u`: {"two words"}, `{"token" : "@"}`: {"s3cr3t"}, `env["API_KEY"] = "@"`: {"s3cr3t"},
		`token := "@"`: {"s3cr3t"}, `'password' => '@'`: {"s3cr3t"}, `run(["tool", "--password", "@"])`: {"s3cr3t"}, "tool --password=$'@'": {"s3cr3t"},
		"SSHPASS=@ run": {"s3cr3t"}, "keytool -storepass @": {"s3cr3t"}, "openssl rsa -passin pass:@": {"s3cr3t"},
		"curl \\\n  -su me:@ u": {"s3cr3t"}, "docker login \\\r\n -p @": {"s3cr3t"}, "sqlcmd -U sa -P @": {"s3cr3t"}, "unzip -P @ a.zip": {"s3cr3t"}, "7z x -p@ a": {"s3cr3t"},
		"mongosh -u me -p @": {"s3cr3t"}, "ldapsearch -x -w @": {"s3cr3t"}, "gh secret set NAME --body '@'": {"s3cr3t"}, `ConvertTo-SecureString "@" -AsPlainText`: {"s3cr3t"},
		"echo @ | docker login --password-stdin": {"s3cr3t"}, "printf '%s' '@' | sudo -S ls": {"s3cr3t"}, "gh auth login --with-token <<< @": {"s3cr3t"},
		`psql -c "alter role a password '@'"`: {"s3cr3t"}, `mysql -e "CREATE USER a IDENTIFIED BY '@'"`: {"s3cr3t"},
		"curl https://hooks.slack.com/services/@": {"T01/B02/" + hex},
		// These names are no sure sign, so the value has to look like a password.
		"SECRET_KEY_BASE=@ run": {hex}, "DB_PASSWORD_PROD='@'": {"hunter2hunter2"}, "API_KEY2=@": {hex}, "PASS=@ run": {"hunter2hunter2"}, "GH_PAT=@": {hex},
		"Server=h;Uid=me;Pwd=@;": {"hunter2hunter2"}, "https://h/p?sig=@&a=b": {hex}, "setx API_KEY @": {hex}, "machine h login me password @": {"hunter2hunter2"},
		"echo @ done": {
			"sk-" + filler, "sk_live_" + filler, "ghp_" + filler, "github_pat_" + filler, "glpat-" + filler, "AKIA" + strings.Repeat("A2", 8), "AIza" + filler,
			"xoxb-" + filler, "npm_" + filler, "hf_" + filler, "eyJ" + filler + "." + filler + ".x", "-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----",
			"dop_v1_" + hex, "shpat_" + hex, "whsec_" + hex, "dapi" + hex, "ya29." + hex, "SG." + hex + "." + hex, "hvs." + hex, "AGE-SECRET-KEY-" + hex,
			filler, "new_" + filler, filler + "/+" + filler,
		},
	} {
		for _, secret := range secrets {
			if got, want := new(Redactor).Text(strings.Replace(template, "@", secret, 1)), strings.Replace(template, "@", Mark, 1); got != want {
				t.Errorf("%s: got %q, want %q", secret, got, want)
			}
		}
	}
	for secret, template := range map[string]string{"s3cr3t": "postgres://me:%s@db/x", "p@s$": "redis://:%s@db", hex: "git clone https://%s@example.com/r"} {
		if got := new(Redactor).Text(fmt.Sprintf(template, secret)); got != fmt.Sprintf(template, Mark) {
			t.Error(got)
		}
	}
}

func TestMostRandomKeysAreFoundWithoutASign(t *testing.T) {
	const keys = 1000
	source, missed := rand.NewChaCha8([32]byte{}), 0
	for range keys {
		key := make([]byte, 30)
		_, _ = source.Read(key)
		if new(Redactor).Text(base64.StdEncoding.EncodeToString(key)) != Mark {
			missed++
		}
	}
	if missed > keys/25 {
		t.Errorf("%d of %d were missed", missed, keys)
	}
}

func TestARandomWordGoesFromADocumentOnlyIfItWasLearnt(t *testing.T) {
	var r Redactor
	r.Learn("deploy " + filler)
	if got, _ := r.JSON([]byte(`["` + filler + `","call_Z` + filler[1:] + `"]`)); string(got) != `["`+Mark+`","call_Z`+filler[1:]+`"]` {
		t.Errorf("%s", got)
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{
		"git commit -m 'fix the token parser'", "export TOKEN=$GITHUB_TOKEN", `curl -H "Authorization: Bearer $TOKEN" u`, "ssh -p 2222 host", "mkdir -p a/b",
		"grep -r password src", "https://example.com:8080/a", "docker login --password-stdin", "pip install scikit-learn",
		"cd login && mkdir -p src/forms", "grep -n token src/v2/parser.go", "grep key notes2024.txt", "--- PASS: TestParse (0.01s)", "PWD=/home/me2/project",
		"MAX_TOKEN_COUNT=100000000", "TOKEN_FILE=/run/secrets/a1", "sorted(rows, key=column_2nd(x))", "git show " + hex, "ssh://git@example.com:22/r", "echo $PASSWORD | sudo -S ls",
		"go test -run TestAReadOf2FilesIsKeptWhenTheAgentIsAway", "echo SOME_CONSTANT_NAME_and_its_small_tail", "cat build/0F3A0F3A-0F3A-0F3A-0F3A-0F3A0F3A0F3A/log", "cat src/main/java/HttpV2ClientBuilderFactory", "cat results/" + filler + ".txt", "curl -fu me:$PASSWORD https://h",
	} {
		if got := new(Redactor).Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestALearntSecretGoesWhereItStandsAlone(t *testing.T) {
	var r Redactor
	r.Learn(`DB_PASSWORD=test API_TOKEN=s3cr3t-x tool --token 1234 --secret tw0\ words`)
	for text, want := range map[string]string{
		"test": Mark, "tw0 words": Mark, "me:test@h": "me:" + Mark + "@h", "-ptest": "-p" + Mark, "test test": Mark + " " + Mark, "/a/s3cr3t-x.txt": "/a/" + Mark + ".txt",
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

func TestAVariableIsASecretByItsUse(t *testing.T) {
	const line = `P='s3cr3t'; U=admin-2; mysql -u $U -p"${P}"`
	var r Redactor
	r.Learn(line)
	if got := r.Text(line); got != strings.Replace(line, "s3cr3t", Mark, 1) {
		t.Error(got)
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
		if err := json.Unmarshal(clean, &after); err != nil || !changed || after["key"][0] != replace(before["key"][0], find(before["key"][0])) || after["key"][1] != "tool --password "+Mark {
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
		"quotes": `7z "7z -p" '7z `, "words": "curl -a ", "names": "key_key=key pass ", "unclosed": `token=\"a token=$'a `,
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
