package redact

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestEveryRowOfTheTableWorks(t *testing.T) {
	index := hints()
	if len(index.buckets) > 256 {
		t.Errorf("%d buckets do not fit their index", len(index.buckets))
	}
	all := examples(t)
	for _, d := range index.detectors {
		hasExample := false
		for hint := range strings.FieldsSeq(strings.ReplaceAll(d.hints, "*", "")) {
			if len(hint) < 2 || hint != strings.ToLower(hint) {
				t.Errorf("the hint %q is too short, or not in lower case", hint)
			}
			hasExample = hasExample || slices.ContainsFunc(all, func(example string) bool {
				text := strings.Replace(example, "§", "tiger", 1)
				at := strings.Index(strings.ToLower(text), hint)
				if at < 0 {
					return false
				}
				found, _ := d.look(text, at, at+len(hint))
				return !strings.Contains(replace(text, found), "tiger")
			})
		}
		if !hasExample {
			t.Errorf("the row of %s has no example", d.hints)
		}
	}
}

func examples(t *testing.T) (all []string) {
	table, err := os.ReadFile("testdata/examples.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			all = append(all, strings.ReplaceAll(line, "¶", "\n"))
		}
	}
	return all
}

func TestOnlyTheSecretGoesWhateverSurroundsIt(t *testing.T) {
	for _, example := range examples(t) {
		if example[0] == '~' {
			continue
		}
		variants := []string{example, "cd a && " + example + "\nls -l a b"}
		if !strings.Contains(example, "\n") {
			variants = append(variants, example+" # add it, don't ask", example+" >log 2>&1 </dev/null", example+" &>log; ls", "x=$("+example+")", "("+example+") | tail -n 1")
		}
		if !strings.ContainsAny(example, "\n'\"") {
			variants = append(variants, "sh -c '"+example+"' && echo 'a b'", `ssh h "`+example+`" "b"`, strings.ReplaceAll(example, " ", " \\\n  "), strings.ReplaceAll(example, " ", "\t"))
		}
		for _, variant := range variants {
			for _, secret := range []string{"tiger", "Tig3r-11", "zq"} {
				var r Redactor
				text := strings.Replace(variant, "§", secret, 1)
				r.Learn(text)
				if got := r.Text(text); got != strings.Replace(variant, "§", Mark, 1) {
					t.Errorf("%q became %q", text, got)
					break
				}
			}
		}
	}
}

func TestAWeakSecretGoesFromCopiesOfItsWordOnly(t *testing.T) {
	var r Redactor
	r.Learn("sqlplus scott/oracle@orcl; tool --token abc; unzip -P test a.zip")
	r.Learn("sqlplus scott/oracle@orcl")
	r.LearnPath("/src/app/test", "unzip -P test a.zip")
	r.LearnPath("/src/lib/test", "cat test")
	const document = `["scott/§@orcl","/src/scott/§@orcl","§","/src/app/§",` +
		`"oracle","ls /opt/oracle","/home/scott/oracle/a","echo abc","/src/lib/test","/src/app/test/a"]`
	filled := document
	for _, secret := range []string{"oracle", "oracle", "abc", "test"} {
		filled = strings.Replace(filled, "§", secret, 1)
	}
	if got, _ := r.JSON([]byte(filled)); string(got) != strings.ReplaceAll(document, "§", Mark) {
		t.Errorf("%s", got)
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"mysql -p'a", "htpasswd -b a \"b\\", "vault login `", "curl -u a:$(b 2>", "net use /user: \\\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		var r Redactor
		r.Learn(text)
		r.Text(text)
	})
}

func TestFormsOfDocumentsAndPrograms(t *testing.T) {
	for _, template := range []string{
		"<password>§</password>", "<server><db.Password>§</db.Password></server>", "<wsse:Password>\n  §\n</wsse:Password>", "<apiKey><![CDATA[§]]></apiKey>",
		"<key>Password</key>\n<string>§</string>", `<add key="Db:Password" value="§"/>`,
		"env:\n  - name: DB_PASSWORD\n    value: §\n  - name: MODE\n    value: fast", "- name: \"API_TOKEN\"\r\n  value: '§'", `{"name": "SECRET_KEY_BASE", "value": "§"}`,
		`-p "{\"name\":\"DB_PASS\",\"value\":\"§\"}"`, "ParameterKey=DBPassword,ParameterValue=§", "aws ssm put-parameter --name /app/db-password --value §",
		"postgres://me:§@db/x", "https://me:§@example.com/a", "me:§@tcp(db:3306)/x",
		`dotnet user-secrets set "Db:Connection" "§"`, "dotnet user-secrets --project src/App set Db §", "twine upload -u me -p § dist/*",
		"sqlplus -s scott/§@db", "sqlplus scott/§ as sysdba", "expdp system/§@db full=y", `sqlplus 'scott/"§"@db'`,
		"htpasswd -b .htpasswd me §", "htpasswd -nbB me '§' > f", "htpasswd -c -b -C 10 f me § && ls", "htpasswd -bc f me § 2>/dev/null",
		"ssh-keygen -t ed25519 -N '§' -f k", "ssh-keygen -p -P § -N ''", "vault login §", "vault login -no-print § && ls", "vault operator unseal §", "echo § | vault login -",
		"echo 'db:6543:app:me:§' >> ~/.pgpass", "db.example.com:5432:app:me:§", "*:*:*:me:§", "cat > ~/.pgpass <<E\nh:1:*:me:§\nE",
		"http -a me:§ example.com", "unrar x -p§ a.rar", "cqlsh -u me -p §", "bcp t out f -P§", "ipmitool -U me -P § power on", "redis-cli AUTH §", "redis-server --requirepass §",
		"security add-generic-password -a me -w §", "plink -pw § h", "openssl enc -aes256 -k §", "openssl passwd -6 -salt x §", "smbclient //h/s -U me%§", "lftp -u me,§ h",
		"signtool sign /f a.pfx /p § a.exe", "az keyvault secret set -n a --value §", "kubectl create secret generic a --from-literal=dsn=§", "rabbitmqctl add_user me §",
		"mysqladmin -u root password §", "npm config set //r/:_authToken §", "net user me § /add", `net use Z: \\h\s /user:me §`, "DB_PW=§ run",
	} {
		for _, secret := range []string{"s3cr3t", "swordfish", "Ab/c+9"} {
			if got, want := new(Redactor).Text(strings.Replace(template, "§", secret, 1)), strings.Replace(template, "§", Mark, 1); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
	for text, want := range map[string]string{
		"curl -b 'sid=a1; b=2' u": "curl -b '§' u", "curl -sb sid=a1 u": "curl -sb § u", `curl u --cookie "sid=a1"`: `curl u --cookie "§"`,
		"amqp://me:12/ab@h": "amqp://me:§@h", "ftp://me:/ab@h": "ftp://me:§@h",
	} {
		if got := new(Redactor).Text(text); got != strings.Replace(want, "§", Mark, 1) {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestWhatOnlyResemblesAFormStays(t *testing.T) {
	for _, text := range []string{
		"tool login <password> </dev/null", "<password>${env.PW}</password>", "<key>Label</key><string>a</string>", "- name: DB_PASSWORD\n  valueFrom:\n    a: b",
		"- name: MODE\n  value: fast", "- name: BYPASS_CACHE_MODE\n  other: 1", "for key, value in pairs", "http://localhost:3000/@vite/client", "https://h:$PORT/a@b", "file://C:/a@b",
		"dotnet user-secrets list", "twine upload dist/*", "curl -b cookies.txt 'u?a=b'", `curl -b "sid=$SID" u`, "sqlplus / as sysdba", "sqlplus -s /nolog @sql/a.sql",
		"htpasswd -c f me", `htpasswd -b f me "$PW"`, `ssh-keygen -N "" -f k`, "ssh-keygen -N '' -f 'k'", "vault login -method=oidc role=dev", "vault login -", "vault login && ls",
		"docker run -p 127.0.0.1:5432:5432 postgres", "git config user.name me", "git config --get github.token | cat", "unzip -p a.zip", "find / -name mysql -print", "tar -cf library.tar -p a",
		"vault login -address https://example.com", "vault kv get secret/x", "vault kv put secret/x a=@f b=- c=$C", "cargo login --registry r", "cargo test login a",
		"htpasswd -B -C 10 f me # -b is unsafe", "dotnet user-secrets set K --project x", "poetry config http-basic.r me", "poetry run pytest -p no:cov", "sshpass -f f ssh -p 22 h",
		"docker run --name=mongo -p 27017:27017 mongo", "mysql -uapp -hprod -p db", "ssh-keygen -fNAME -CPeter", "openssl req -new -key k -keyout o", `docker login -p "$(cat f)"`,
		"- name: MODE\n  value: fast\n- name: DB_PASSWORD", "- value: fast\n  name: MODE\n- name: DB_PASSWORD", "the login and password fields", "grep password ~/.netrc",
		"git commit -m 'The config has a token field'", "rows are identified by name", "connect a/b to c", "auth=(user, password)", "cat src/login.py -p a",
	} {
		if got := new(Redactor).Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAHiddenValueGoesFromWordsAndNotFromTheGatesOwnTerms(t *testing.T) {
	var r Redactor
	for _, value := range []string{"deny", "123", "tool", "a!b", "Two words"} {
		r.Hide(value)
	}
	const document = `{"effect":"deny","event":"tool.before","digest":"a123b","path":"/a/§.log","text":"x § -p§ '§'","args":["§","§"]}`
	filled := document
	for _, value := range []string{"deny", "deny", "123", "Two words", "123", "a!b"} {
		filled = strings.Replace(filled, "§", value, 1)
	}
	if got, _ := r.JSON([]byte(filled)); string(got) != strings.ReplaceAll(document, "§", Mark) {
		t.Errorf("%s", got)
	}
}
