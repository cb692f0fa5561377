package starter

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func (p project) golang() check {
	usedModule := regexp.MustCompile(`(?m)^\s*(?:use\s+)?"?([\w./-]+)"?\s*(?://.*)?$`)
	// In a workspace, ./... stops at the edge of each module.
	var patterns []string
	for _, use := range usedModule.FindAllStringSubmatch(p.text("go.work"), -1) {
		if filepath.IsLocal(use[1]) && p.has(path.Join(use[1], "go.mod")) {
			patterns = append(patterns, "./"+path.Join(use[1], "..."))
		}
	}
	if len(patterns) == 0 && p.has("go.mod") {
		patterns = []string{"./..."}
	}
	if len(patterns) == 0 {
		return nil
	}
	return check{"go test " + strings.Join(patterns, " ")}
}

func (p project) cargo() check {
	switch {
	case !p.has("Cargo.toml"):
		return nil
	case strings.Contains(p.text("Cargo.toml"), "[workspace"):
		return check{"cargo test --workspace"}
	}
	return check{"cargo test", "cargo test --workspace"}
}

var pythonManifests = strings.Fields("pyproject.toml setup.py setup.cfg tox.ini pytest.ini requirements.txt requirements-dev.txt Pipfile manage.py")

var pythonLaunchers = []struct{ file, program string }{{"uv.lock", "uv"}, {"poetry.lock", "poetry"}, {"pdm.lock", "pdm"}, {"Pipfile", "pipenv"}}

func (p project) python() check {
	commands := p.pythonTests()
	for _, launcher := range pythonLaunchers {
		if commands != nil && p.has(launcher.file) {
			return slices.Insert(commands, 0, launcher.program+" run "+commands[0])
		}
	}
	return commands
}

func (p project) pythonTests() check {
	usesPytest := p.has("pytest.ini", "conftest.py") || strings.Contains(p.text(pythonManifests...), "pytest")
	switch {
	case !p.has(pythonManifests...):
		return nil
	case !usesPytest && p.has("manage.py"):
		return check{"python manage.py test", "python3 manage.py test"}
	case usesPytest && regexp.MustCompile(`(?m)^testpaths *= *(\[ *["']tests/?["'] *\]|tests/?)\s*$`).MatchString(p.text(pythonManifests...)):
		return check{"pytest", "pytest tests"}
	case usesPytest:
		return check{"pytest"}
	case p.matching("test*.py", "test*/*.py", "test*/*/*.py", "test*/*/*/*.py") != nil:
		return check{"pytest", "python -m unittest"}
	}
	return nil
}

func (p project) maven() check {
	if !p.has("pom.xml") {
		return nil
	}
	return p.wrapped("mvnw", "mvn", "test", "verify")
}

func (p project) gradle() check {
	if !p.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts") {
		return nil
	}
	return p.wrapped("gradlew", "gradle", "test", "check", "build")
}

// wrapped prefers the project's wrapper, which pins the program's version. Each of the goals runs the tests.
func (p project) wrapped(wrapper, program string, goals ...string) (commands check) {
	if p.has(wrapper) {
		program = "./" + wrapper
	}
	for _, goal := range goals {
		commands = append(commands, program+" "+goal)
	}
	return commands
}

func (p project) ruby() check {
	hasSpecs := p.matching(".rspec", "spec/*.rb", "spec/*/*_spec.rb") != nil
	switch {
	case !p.has("Gemfile", "bin/rails"):
		return nil
	case hasSpecs && p.has("bin/rspec"):
		return append(byPath("bin/rspec"), "bundle exec rspec")
	case hasSpecs:
		return check{"bundle exec rspec"}
	case p.has("bin/rails"):
		return append(byPath("bin/rails test"), "bundle exec rails test")
	case p.has("config/application.rb"):
		return check{"bundle exec rails test"}
	case p.has("Rakefile") && p.has("test"):
		return check{"bundle exec rake test"}
	}
	return nil
}

// dotnet must be told which, where the root has several solutions or projects.
func (p project) dotnet() check {
	solutions := p.matching("*.sln", "*.slnx")
	all := append(p.matching("*.csproj", "*.fsproj", "*.vbproj"), solutions...)
	hasPlainSolution := len(solutions) > 0 && regexp.MustCompile(`^\w[\w.-]*$`).MatchString(solutions[0])
	switch {
	case len(all) == 1 && hasPlainSolution:
		return check{"dotnet test", "dotnet test " + solutions[0]}
	case len(all) == 1:
		return check{"dotnet test"}
	case hasPlainSolution:
		return check{"dotnet test " + solutions[0]}
	}
	return nil
}

func (p project) elixir() check {
	if !p.has("mix.exs") {
		return nil
	}
	return check{"mix test"}
}

func (p project) terraform() check {
	if p.matching("*.tf", "*.tofu") == nil {
		return nil
	}
	program := "terraform"
	if p.matching("*.tofu", ".opentofu-version") != nil {
		program = "tofu"
	}
	// Not `test`: by default that creates real infrastructure.
	return check{program + " validate"}
}
