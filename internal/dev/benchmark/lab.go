package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// lab is a scratch folder with the programs to measure. Nothing outside it is changed.
type lab struct{ dir string }

func (l *lab) folder() string { return filepath.Join(l.dir, "bin") }

func (l *lab) program(name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(l.folder(), name)
}

func (l *lab) build() {
	const module = "github.com/skillgate-dev/skillgate"
	command := exec.Command("go", "build", "-o", l.folder()+"/", module+"/cmd/...", module+"/internal/dev/benchmark/empty")
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	output(command)
}

func output(command *exec.Cmd) string {
	out, err := command.CombinedOutput()
	if err != nil {
		check(fmt.Errorf("%s: %w: %s", command, err, out))
	}
	return string(out)
}

// project is a small Go project in a git repository.
type project struct {
	*lab
	home, root string
}

// newProject gives the project the starter policy. Projects with the same home share a resident engine.
func (l *lab) newProject(home, name string) *project {
	p := &project{l, filepath.Join(l.dir, home), filepath.Join(l.dir, home, name)}
	p.write("go.mod", "module example.com/"+name+"\n")
	p.write("main.go", "package main\n")
	// Wine has no git, and a hook call for `git status` needs none.
	if runtime.GOOS != "windows" {
		p.run("git", "init", "-q")
	}
	p.run(l.program("skillgate"), "init", "--host", "claude")
	return p
}

func (p *project) write(name, content string) {
	path := filepath.Join(p.root, name)
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(content), 0o600))
}

func (p *project) environment() []string {
	return []string{"HOME=" + p.home, "PATH=" + p.folder() + string(os.PathListSeparator) + os.Getenv("PATH"), "CLAUDE_PROJECT_DIR=" + p.root}
}

func (p *project) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = p.root, p.environment()
	return command
}

func (p *project) run(program string, args ...string) string {
	return output(p.command(program, args...))
}

func (p *project) stopEngine() { p.run(p.program("skillgate"), "serve", "--stop") }

// spawn times a process from its start to its end, with as little around it as can be.
// Its output must hold want, or be empty if that is.
func (p *project) spawn(input, want string, command ...string) time.Duration {
	stdin, feed, err := os.Pipe()
	check(err)
	drain, stdout, err := os.Pipe()
	check(err)
	must(feed.WriteString(input))
	check(feed.Close())
	attributes := &os.ProcAttr{Dir: p.root, Env: p.environment(), Files: []*os.File{stdin, stdout, stdout}}
	var state *os.ProcessState
	took := timed(func() { state = must(must(os.StartProcess(command[0], command, attributes)).Wait()) })
	check(stdin.Close())
	check(stdout.Close())
	said := string(must(io.ReadAll(drain)))
	check(drain.Close())
	if !state.Success() || (want != anything && ((want == "" && said != "") || !strings.Contains(said, want))) {
		check(fmt.Errorf("%s on %s: %s, and %q where %q was due", command, input, state, said, want))
	}
	return took
}

// anything is the output of a process whose output does not matter.
const anything = "*"

func (p *project) emptyProgram() *series {
	return &series{work: func() time.Duration { return p.spawn("", "", p.program("empty")) }}
}
