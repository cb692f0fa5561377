package ledger_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/hosts/pluginlog"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

// Every planted secret starts with this, and ends in where it was planted.
const planted = "Zq9x"

// The rules make gates quote commands, keep them as evidence, hash files and write receipts.
const privacyPolicy = `{"version": 1, "protect": ["train.py"], "answers": {"mode": "block"},
	"artifact": {},
	"actions": [{"command": "python train.py", "files": [{"path": "train.py", "role": "script", "sha256": "%s"}, {"path": "model.bin", "role": "output"}],
		"rulings": [], "assertions": [], "estimates": {"wallSeconds": 1, "cpuSeconds": 1, "outputBytes": 1, "networkRequests": 0}}],
	"rules": [
		{"id": "net", "when": {"command": ["curl", "mysql", "psql"]}, "effect": "warn", "follow": true},
		{"id": "once", "when": {"command": ["deploy"]}, "require": [{"notAfter": {"command": ["curl", "psql"]}}, {"read": ".env"}]},
		{"id": "tested", "when": {"command": ["git push"], "finish": ["**"]}, "require": [{"passed": "make check", "unchanged": ["**"], "outputIncludes": "ok"}]}]}`

func privacyFiles() map[string]string {
	files := map[string]string{
		".env":       "DB_PASSWORD=Zq9xDotEnv\n",
		"app.env":    "DB_WORD=Zq9xSourced\nexport ID='Zq9xExported a'\nURL=db://Zq9xTrimmed/a\nOPTS=\"-xZq9xCluster --a=Zq9xOption\"\nODD=a Zq9xAfterSpace\nGONE=Zq9xPath\n",
		"broken.env": "A=Zq9xBefore(Zq9xBracket\nB = Zq9xSpaced\n",
		"word.txt":   "Zq9xWord\n",
		"plain.sh":   "W=Zq9xScriptsOwn\ncurl \"$W\"\n",
		"Makefile":   "include app.env\nship:\n\tcurl $(DB_WORD)\n",
		"notes.md":   "Nothing marks Zq9xInFile as a secret.\n",
		"train.py":   "key = 'Zq9xInPython'\n",
		"deploy.sh":  "#!/bin/sh\nADMIN_PASSWORD=Zq9xScriptVariable\ncurl -u admin:Zq9xInScript https://example.com\npsql -c \"alter role a with login '$ADMIN_PASSWORD'\"\n",
		"outer.sh":   "API_TOKEN=Zq9xOuterScript\n. ./inner.sh\n",
		"inner.sh":   "curl -H \"X-Id: $API_TOKEN\" https://example.com\n",
	}
	files[".skillgate/policy.json"] = fmt.Sprintf(privacyPolicy, store.Digest([]byte(files["train.py"])))
	return files
}

func privacyEvents() []event.Event {
	events := []event.Event{
		{Event: event.SessionStart, Skills: []event.Skill{{Name: "deploy", Description: "How to deploy with a password."}}},
		{Event: event.Prompt, Text: "Deploy it. My password is Zq9xInPrompt and I mean it."},
	}
	call := func(tool event.Tool, output string) {
		id := fmt.Sprint("c", len(events))
		events = append(events, event.Event{Event: event.ToolBefore, Call: id, Tool: &tool},
			event.Event{Event: event.ToolAfter, Call: id, Tool: &tool, Result: &event.Result{OK: new(true), Output: output}})
	}
	call(event.Tool{Kind: event.KindSkill, Name: "skill", Skill: "deploy"}, "")
	for _, c := range [][2]string{
		{"curl -H 'Authorization: Bearer Zq9xInHeader' https://me:Zq9xInURL@example.com?api_key=Zq9xInQuery", "Zq9xInOutput"},
		{"mysql -u root -pZq9xGlued db"}, {"deploy --password Zq9xInArgument"}, {"sudo sh -c 'psql --password \"Zq9xNested\"'"},
		{"PGPASSWORD=Zq9xInVariable; psql -c $PGPASSWORD"}, {"API_TOKEN=Zq9xOnACheck make check | tail", "ok"}, {"make check", "ok Zq9xInCheckOutput"},
		{"sh deploy.sh"}, {"./outer.sh"}, {". ./.env && psql -c $DB_PASSWORD"}, {"export $(cat .env | xargs) && psql -c $DB_PASSWORD"},
		{"cat .env", "DB_PASSWORD=Zq9xDotEnv"}, {"cat > new.txt <<EOF\nsecret: Zq9xInHereDocument\nEOF"}, {"curl --token Zq9xInBrokenSyntax ; ( ("},
		{"python -c 'import os; token = \"Zq9xInInlineCode\"'"}, {"python train.py --token Zq9xInDeniedAction"}, {"python train.py", "wandb api_key=Zq9xInReceipt"},
		{"aws configure set aws_secret_access_key Zq9x7UtnFEMI/K7MDENG/bPxRfiCY3XAMPLeK3y"}, {"echo Zq9xPiped | docker login -u me --password-stdin"},
		{`curl -d "{\"password\": \"Zq9xInJSON\"}" https://example.com`}, {"SECRET_KEY_BASE=Zq9xInALongerName rails s"},
		{`source app.env && curl "$DB_WORD" x$ID ${URL#db://} $OPTS`}, {`eval "$(cat app.env)"; make check A=$DB_WORD`}, {`. ./app.env; rm -r "$GONE"; git commit -m "$ID"`},
		{"set -a; source <(cat app.env); make check"}, {". ./broken.env"}, {"sh plain.sh"}, {"make ship"}, {`curl "$(cat word.txt)" $(<word.txt); read w < word.txt; curl $w`},
		{"cp word.txt b; git commit -F b; cat b | xargs rm"}, {"export $(grep -v '^#' app.env | xargs) && curl $DB_WORD"},
		{`python -c "import subprocess; subprocess.run(['curl', '-s', open('word.txt').read()])"`},
		{`pwsh -c 'Copy-Item word.txt c; $w = Get-Content c; curl $w; git commit -m (Get-Content c)'`},
		{"P=Zq9xInAPlainVariable; psql --password $P"}, {"git push https://me:Zq9xInPush@example.com/r"},
	} {
		call(event.Tool{Kind: event.KindShell, Name: "bash", Command: c[0]}, c[1])
	}
	call(event.Tool{Kind: event.KindRead, Name: "read", Path: "notes.md"}, "Nothing marks Zq9xInFile as a secret.")
	call(event.Tool{Kind: event.KindWrite, Name: "write", Changes: []event.Change{{Path: "new.md", Content: new("Zq9xWritten")}}}, "")
	call(event.Tool{Kind: event.KindWrite, Name: "edit", Changes: []event.Change{{Path: "notes.md", Old: new("Zq9xInFile"), New: new("Zq9xEdited")}}}, "")
	call(event.Tool{Kind: event.KindOther, Name: "mcp__db__login", Input: json.RawMessage(`{"word": "Zq9xInToolInput"}`)}, "Zq9xInToolOutput")
	call(event.Tool{Kind: event.KindShell, Name: "bash", Command: "make check A=$(cat word.txt) | tail"}, "ok")
	events[len(events)-1].Result.Runs = &[]event.Run{{Argv: []string{"make", "check", "A=Zq9xWord"}, Cwd: "/", OK: new(true)}}
	return append(events,
		event.Event{Event: event.Answer, Text: "Done. I used password=Zq9xInAnswer, and 93.7% of the tests pass."},
		event.Event{Event: event.ToolBefore, Tool: &event.Tool{Kind: "token=Zq9xInBadEvent"}})
}

func TestNoPlantedSecretReachesTheDisk(t *testing.T) {
	home, project := paths.Real(t.TempDir()), paths.Real(t.TempDir())
	for name, content := range privacyFiles() {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(project, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(project, name), []byte(content), 0o755))
	}
	variables := settings.Variables{"HOME": home, "SKILLGATE_DEADLINE_MS": "120000"}
	must(t, os.Mkdir(filepath.Join(home, ".dsh"), 0o700))
	s, err := store.OpenSQLite(t.Context(), variables.StateDir())
	must(t, err)
	defer s.Close()
	engine, err := core.New(s, time.Now, pluginlog.Claims, pluginlog.Logs)
	must(t, err)
	for _, e := range privacyEvents() {
		e.Session, e.Cwd = "s", project
		outcome := engine.Decide(t.Context(), core.Request{Event: e, Environment: core.Environment{Variables: variables, Host: "dsh"}})
		if len(outcome.Input.Layers) > 0 && outcome.Input.Layers[0].Error != "" {
			t.Fatal(outcome.Input.Layers[0].Error)
		}
	}
	var export bytes.Buffer
	must(t, ledger.Export(t.Context(), s, store.Filter{}, &export))
	// A cluster of options is stored letter by letter.
	places := map[string][]byte{"the export": export.Bytes(), "the export's lists": regexp.MustCompile(`","-?`).ReplaceAll(export.Bytes(), nil)}
	// The store is still open, so that its write-ahead log holds every version of every page. Compressed rows show only in the export.
	must(t, filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			places[entry.Name()], err = os.ReadFile(path)
		}
		return err
	}))
	for name, content := range places {
		for _, leak := range regexp.MustCompile(`[ -~]{0,60}`+planted+`\w*`).FindAll(content, 3) {
			t.Errorf("%s holds %s", name, leak)
		}
	}
	for name, proof := range map[string]string{
		"the export": "mysql -u root -p[redacted] db", store.FileName + "-wal": "wandb api_key=[redacted]",
		"skill-gate-compliance.ndjson": "wandb api_key=[redacted]", "skill-gate-trace.ndjson": "file-read",
	} {
		if !strings.Contains(string(places[name]), proof) {
			t.Errorf("%s lacks %q, so the search proves nothing", name, proof)
		}
	}
}
