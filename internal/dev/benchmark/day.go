package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

//go:embed day.txt
var dayScript string

const (
	dayFiles     = 500
	dayStretches = 20
	emptyName    = "an empty Go program"
)

// day plays day.txt through the hooks, in a repository with the starter policy and its packs.
type day struct {
	*project
	session string
	count   int
	// calls has the hooks before and after every tool call, and byKind all hooks by the kind of their line.
	calls, empty series
	byKind       map[string]*series
	transcripts  transcripts
}

func measureDay(l *lab) []row {
	d := &day{project: l.newDayProject(), transcripts: transcripts{}}
	defer d.stopEngine()
	var before stored
	for stretch := range dayStretches + 1 {
		if stretch == 1 {
			before = d.stored()
		}
		// The first stretch warms the engine up, and so does the next, since measuring the store has stopped it.
		if stretch <= 2 {
			d.calls, d.empty, d.byKind = series{}, series{}, map[string]*series{}
		}
		d.playStretch(stretch)
	}
	after := d.stored()
	each := (after.bytes - before.bytes) / (after.decisions - before.decisions)
	rows := []row{
		atMost(1.8, "a day's mix through `skillgate-hook`, starter policy with its packs: mean", d.calls.mean(), d.empty.mean(), emptyName),
		atMost(4, "the same: 95th percentile", d.calls.percentile(95), d.empty.mean(), emptyName),
		{"stored for each decision of that day", fmt.Sprintf("%.2f kB", float64(each)/1000), "at most 1.2 kB", each <= 1200},
		d.replayRate("`replay` of that day"),
		d.replayRate("the same with `--policy`", "--policy", ".skillgate"),
		d.replayRate("the same day from its transcripts", "--transcripts", d.writeTranscripts()),
		ratio("the day's mix: median", d.calls.median(), d.empty.median(), emptyName),
	}
	for _, kind := range slices.Sorted(maps.Keys(d.byKind)) {
		own := d.byKind[kind]
		work := fmt.Sprintf("the day's `%s` hooks, %d in a stretch: mean", kind, len(own.times)/(dayStretches-1))
		rows = append(rows, ratio(work, own.mean(), d.empty.mean(), emptyName))
	}
	return rows
}

func dayFile(i int) string { return fmt.Sprintf("area%d/package%d/file%d.go", i/100, i/10, i) }

func testOf(file string) string { return path.Dir(file) + "/all_test.go" }

const lastLine = "// The end.\n"

func (l *lab) newDayProject() *project {
	p := l.newProject("day", "project")
	p.write("../.gitconfig", gitConfig)
	p.write("README.md", "# Importer\n"+lastLine)
	for i := range dayFiles {
		p.write(dayFile(i), fmt.Sprintf("package p\n\n%s%s", strings.Repeat(fmt.Sprintf("func f%d() error {\n\treturn nil\n}\n\n", i), 40), lastLine))
		p.write(testOf(dayFile(i)), "package p\n\nfunc TestAll(t *testing.T) {\n}\n"+lastLine)
	}
	p.run("git", "init", "-q", "--bare", "../remote")
	p.run("git", "remote", "add", "origin", "../remote")
	p.run("git", "checkout", "-qB", "main")
	p.commitAll()
	p.run("git", "push", "-qu", "origin", "main")
	return p
}

func (p *project) commitAll() {
	p.run("git", "add", "-A")
	p.run("git", "commit", "-qm", "work")
}

func (d *day) playStretch(stretch int) {
	const stretchesInASession = 4
	if stretch%stretchesInASession == 0 {
		d.session = fmt.Sprintf("0b5e55ed-7a11-4c0d-9e57-%012d", stretch)
		d.hook(d.session, "SessionStart", `"source":"startup"`, anything)
	}
	for line := range strings.Lines(dayScript) {
		kind, text, isStep := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if !isStep {
			continue
		}
		d.count++
		file := dayFile(d.count * 7 % dayFiles)
		d.play(kind, strings.NewReplacer(`\n`, "\n", "{f}", file, "{d}", path.Dir(file), "{n}", strconv.Itoa(d.count)).Replace(text))
	}
}

func (d *day) play(kind, text string) {
	switch kind {
	case "prompt":
		d.timeHook(kind, "UserPromptSubmit", fmt.Sprintf(`"prompt":%q`, text), anything)
		d.note("user", strconv.Quote(text), "")
	case "answer":
		d.timeHook(kind, "Stop", fmt.Sprintf(`"last_assistant_message":%q`, text), "")
		d.note("assistant", fmt.Sprintf(`[{"type":"text","text":%q}]`, text), "")
	case "search":
		d.call(kind, toolFields("Grep", fmt.Sprintf(`{"pattern":%q}`, text)), `{"numFiles":0}`, nil)
	case "read":
		response := fmt.Sprintf(`{"type":"text","file":{"filePath":%q,"content":%q}}`, d.root+"/"+text, d.read(text))
		d.call(kind, toolFields("Read", fmt.Sprintf(`{"file_path":%q}`, d.root+"/"+text)), response, nil)
	case "write":
		const content = "package p\n"
		d.call(kind, toolFields("Write", fmt.Sprintf(`{"file_path":%q,"content":%q}`, d.root+"/"+text, content)), `{"type":"create"}`, func() { d.write(text, content) })
	case "edit":
		d.editEnd(kind, text)
	case "edit-test":
		d.editEnd(kind, testOf(text))
	default:
		effects := map[string]func(){"commit": d.commitAll, "push": func() { d.run("git", "push", "-q") }}
		d.call(kind, bash(text), `{"stdout":"ok","stderr":"","interrupted":false}`, effects[kind])
	}
}

func (p *project) read(name string) string {
	return string(must(os.ReadFile(filepath.Join(p.root, name))))
}

func (d *day) editEnd(kind, file string) {
	longer := fmt.Sprintf("var v%d = true\n%s", d.count, lastLine)
	input := fmt.Sprintf(`{"file_path":%q,"old_string":%q,"new_string":%q}`, d.root+"/"+file, lastLine, longer)
	d.call(kind, toolFields("Edit", input), `{}`, func() { d.write(file, strings.Replace(d.read(file), lastLine, longer, 1)) })
}

// call sends the hooks of one tool call, none of which may object.
func (d *day) call(kind, tool, response string, effect func()) {
	d.calls.add(d.timeHook(kind, "PreToolUse", tool, ""))
	if effect != nil {
		effect()
	}
	d.calls.add(d.timeHook(kind, "PostToolUse", tool+`,"tool_response":`+response, anything))
	d.timeHook("step", "PostToolBatch", `"tool_calls":[]`, "")
	d.noteCall(tool, response)
}

// timeHook runs an empty program beside each hook, so that both meet the same load.
func (d *day) timeHook(kind, hook, fields, want string) time.Duration {
	d.empty.add(d.spawn("", "", d.program("empty")))
	took := d.hook(d.session, hook, fields, want)
	if d.byKind[kind] == nil {
		d.byKind[kind] = &series{}
	}
	d.byKind[kind].add(took)
	return took
}

type stored struct{ bytes, decisions int64 }

func (p *project) stored() stored {
	return stored{p.stateBytes(), int64(strings.Count(p.run(p.program("skillgate"), "log", "--limit", "0", "--json"), "\n"))}
}

// replayRate counts the whole process, with its start.
func (p *project) replayRate(work string, flags ...string) row {
	const least = 3000
	command := p.command(p.program("skillgate"), append([]string{"replay", "--json"}, flags...)...)
	var printed []byte
	took := timed(func() { printed = must(command.Output()) })
	var report struct{ Decisions int }
	check(json.Unmarshal(printed, &report))
	processor := command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	rate := float64(report.Decisions) / processor.Seconds()
	measured := fmt.Sprintf("%.0f decisions a CPU second, on %.1f cores", rate, float64(processor)/float64(took))
	return row{work, measured, fmt.Sprintf("at least %d", least), rate >= least}
}
