package shell_test

import (
	"testing"

	"github.com/skillgate-dev/skillgate/internal/shell"
)

func TestSpellingsOfAHomeOnADrive(t *testing.T) {
	const home = "C:/Users/Ann Lee"
	for dialect, commands := range map[string][]string{
		"powershell": {
			`ri -r C:\Users\$env:USERNAME`, `ri -r "$env:SystemDrive\Users\$env:UserName"`, `ri -r $env:HOMEPATH`, `ri -r $env:HOMEDRIVE$env:HOMEPATH`,
			`ri -r "C:\Users\$([Environment]::UserName)"`, `cmd /c rd /s /q $env:USERPROFILE`, `cmd /c rd /s /q "C:\Users\%USERNAME%"`, `ri -r $env:APPDATA\..\..`,
			`[IO.Directory]::Delete([IO.Path]::Combine("C:\Users", $env:USERNAME), $true)`,
		},
		"bash": {`rm -r "/c/Users/$USERNAME"`, `rm -r "$HOMEDRIVE$HOMEPATH"`, `rm -r "$USERPROFILE"`, `cmd //c rd //s //q "$USERPROFILE"`},
		"cmd":  {`rd /s /q "%USERPROFILE%"`, `set "A=%HOMEPATH%" & if exist x (rd /s/q "%a%")`},
	} {
		for _, command := range commands {
			analysis, err := shell.Analyze(shell.Request{Command: command, Dialect: dialect, Cwd: "C:/work", Home: home})
			if err != nil {
				t.Fatal(err)
			}
			if got := accessesOf(analysis, home); got != "delete:.**" {
				t.Errorf("%s: %s", command, got)
			}
		}
	}
}

func TestBackslashesInACheck(t *testing.T) {
	for source, want := range map[string]string{
		`python tests\run.py`: "python tests/run.py", `.\.venv\Scripts\pytest.exe src\`: "./.venv/Scripts/pytest.exe src/", `& .\测试.ps1`: "./测试.ps1",
		`ls my\ file a\.b`: "ls 'my file' a.b", `\ls`: "ls", `grep 'a\b' "c\d"`: `grep 'a\b' 'c\d'`, `C:\tools\x.exe`: "C:/tools/x.exe",
	} {
		if check, err := shell.ParseCheck(source, ""); err != nil || check.Text != want {
			t.Errorf("%s: %q, %v; want %q", source, check.Text, err, want)
		}
	}
}

func FuzzCmdAnalysis(f *testing.F) {
	fuzzDialect(f, "cmd", map[string]string{
		`@if not "%1"=="" (rd /s/q "%~dp0d" 2>nul) else call s.cmd ^& x`: "", `set "A=b" & for /d %%i in (d\*) do del %%i !A! | more`: "",
	})
}
