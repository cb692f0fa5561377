package starter

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

type files map[string]string

func starterFor(t *testing.T, project files) *policy.Policy {
	t.Helper()
	root := t.TempDir()
	for name, content := range project {
		if err := textfile.Replace(filepath.Join(root, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	written, err := Write(root)
	if err != nil || len(written.Files) != 2 {
		t.Fatal(written, err)
	}
	content, err := os.ReadFile(written.Files[0])
	parsed, problems := policy.Parse(content, "policy.json", "")
	if err != nil || len(problems) > 0 {
		t.Fatalf("%v %+v in %s", err, problems, content)
	}
	if again, err := Write(root); err != nil || len(again.Files) > 0 {
		t.Errorf("a second Write gave %v, %v", again, err)
	}
	return parsed
}

func TestStarterUsesTheProjectsOwnCheck(t *testing.T) {
	const tested, both = `{"scripts": {"test": "vitest"}}`, `{"scripts": {"test": "vitest", "check": "tsc && vitest"}}`
	for name, c := range map[string]struct {
		project files
		want    []string
	}{
		"empty":                 {files{}, nil},
		"go":                    {files{"go.mod": ""}, []string{"go test ./..."}},
		"go workspace":          {files{"go.work": "go 1.26\r\nuse (\r\n\t.\r\n\t./api // x\r\n)\r\nuse cli\r\n", "go.mod": "", "api/go.mod": "", "cli/go.mod": ""}, []string{"go test ./... ./api/... ./cli/..."}},
		"npm":                   {files{"package.json": "\ufeff" + tested}, []string{"npm test"}},
		"npm check":             {files{"package.json": both}, []string{"npm run check"}},
		"npm init":              {files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, nil},
		"npm workspaces":        {files{"package.json": `{"workspaces": ["./packages/*"]}`, "packages/a/package.json": tested}, []string{"npm run test --workspaces --if-present"}},
		"broken package":        {files{"package.json": "{"}, nil},
		"pnpm":                  {files{"package.json": both, "pnpm-lock.yaml": ""}, []string{"pnpm check"}},
		"pnpm workspace":        {files{"package.json": "{}", "pnpm-workspace.yaml": "packages:\n  - 'apps/**'\n", "apps/x/y/package.json": both}, []string{"pnpm -r check"}},
		"yarn check":            {files{"package.json": both, "yarn.lock": ""}, []string{"yarn run check"}},
		"yarn workspaces":       {files{"package.json": `{"packageManager": "yarn@1.22.0", "workspaces": {"packages": ["a"]}}`, "a/package.json": tested}, []string{"yarn workspaces run test"}},
		"bun":                   {files{"package.json": tested, "bun.lock": ""}, []string{"bun run test"}},
		"pytest":                {files{"pyproject.toml": "[tool.pytest.ini_options]"}, []string{"pytest"}},
		"uv":                    {files{"pyproject.toml": "", "uv.lock": "", "tests/test_a.py": ""}, []string{"uv run pytest"}},
		"django":                {files{"manage.py": ""}, []string{"python manage.py test"}},
		"untested python":       {files{"requirements.txt": "numpy"}, nil},
		"cargo":                 {files{"Cargo.toml": "[package]"}, []string{"cargo test"}},
		"cargo workspace":       {files{"Cargo.toml": "[workspace]"}, []string{"cargo test --workspace"}},
		"make":                  {files{"Makefile": "test:\n\ttrue\nlint check: test\n", "go.mod": ""}, []string{"make check"}},
		"make variable":         {files{"Makefile": "check := 1\n.PHONY: check\ntest:\n"}, []string{"make test"}},
		"check lints the tests": {files{"Makefile": "test:\n\tpytest\ncheck:\n\truff check src tests\n\ttsc -p tsconfig.test.json\n"}, []string{"make test"}},
		"check only lints":      {files{"package.json": `{"scripts": {"test": "vitest", "check": "tsc"}}`}, []string{"npm test"}},
		"make for any name":     {files{"Makefile": "%:\n\tsphinx-build -M $@\n", "go.mod": ""}, []string{"go test ./..."}},
		"just":                  {files{"justfile": "check:\n  cargo check\ntest:\n  cargo test\n", "Cargo.toml": ""}, []string{"just test"}},
		"task":                  {files{"Taskfile.yml": "version: '3'\ntasks:\n  test: go test ./...\n", "go.mod": ""}, []string{"task test"}},
		"mise":                  {files{"mise.toml": "[tasks.test]\nrun = 'pytest'\n"}, []string{"mise run test"}},
		"mise without tasks":    {files{"mise.toml": "[tools]\ngo = '1'\n", "go.mod": ""}, []string{"go test ./..."}},
		"script":                {files{"scripts/test": "", "go.mod": ""}, []string{"scripts/test"}},
		"folder of scripts":     {files{"scripts/test/a.sh": ""}, nil},
		"maven":                 {files{"pom.xml": ""}, []string{"mvn test"}},
		"maven wrapper":         {files{"pom.xml": "", "mvnw": ""}, []string{"./mvnw test"}},
		"gradle wrapper":        {files{"settings.gradle.kts": "", "gradlew": ""}, []string{"./gradlew test"}},
		"rails":                 {files{"Gemfile": "", "bin/rails": "", "requirements.txt": "", "test/a_test.rb": ""}, []string{"bin/rails test"}},
		"rspec":                 {files{"Gemfile": "", "bin/rails": "", ".rspec": ""}, []string{"bundle exec rspec"}},
		"dotnet":                {files{"My App.sln": ""}, []string{"dotnet test"}},
		"dotnet, two files":     {files{"App.sln": "", "Tool.csproj": ""}, []string{"dotnet test App.sln"}},
		"name with a command":   {files{"$(id).sln": "", "Tool.csproj": ""}, nil},
		"elixir":                {files{"mix.exs": ""}, []string{"mix test"}},
		"terraform":             {files{"main.tf": ""}, []string{"terraform validate"}},
		"two languages":         {files{"Makefile": "all:\n", "go.mod": "", "package.json": tested}, []string{"go test ./...", "npm test"}},
	} {
		t.Run(name, func(t *testing.T) {
			rules := starterFor(t, c.project).OwnRules()
			var got []string
			if len(rules) > 0 {
				for _, requirement := range rules[0].Require {
					got = append(got, requirement.Passed[0])
				}
				if rules[0].Effect != "deny" || rules[1].Effect != "warn" || !slices.Equal(rules[0].Require[0].Proofs, rules[1].Require[0].Proofs) {
					t.Errorf("push must be denied and finish warned, on one proof: %+v", rules)
				}
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestStarterBindsAllButDocuments(t *testing.T) {
	requirement := starterFor(t, files{"go.mod": ""}).Rules[0].Require[0]
	selection, err := hashing.Select(hashing.TreeQuery{Dir: "/p", Globs: requirement.Unchanged, Except: requirement.Except})
	if err != nil {
		t.Fatal(err)
	}
	for want, names := range map[bool]string{
		true: `a.go go.sum package-lock.json requirements.txt docs/requirements.txt docs/conf.py CMakeLists.txt license.go .env.example
			testdata/case.md tests/fixtures/site/README.md src/prompt.md .github/workflows/ci.yml .config/nextest.toml`,
		false: `README.md LICENSE LICENSE.txt docs/guide/a.md docs/a.png packages/a/README.md .github/ISSUE_TEMPLATE/bug.md
			.skillgate/policy.json .claude/settings.json .codex/hooks.json .agents/skills/a/SKILL.md`,
	} {
		for name := range strings.FieldsSeq(names) {
			if selection.File(name) != want {
				t.Errorf("%s: bound is %v, want %v", name, !want, want)
			}
		}
	}
}
