package replay

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/facts"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
	"github.com/skillgate-dev/skillgate/internal/hosts/transcript"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/shell"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// transcriptRun is one replay of transcripts.
type transcriptRun struct {
	*machine
	queue queue
	// watchers follow the habits of each session.
	watchers    map[string]*watcher
	environment core.Environment
	filter      store.Filter
	report      *Report
	problems    transcript.Summary
}

// Transcripts replays the transcripts in files and folders under the layers of today, as if nothing had objected at the time.
// Without any, it finds those of the filter's project.
func Transcripts(ctx context.Context, named []string, f store.Filter, environment core.Environment, report *Report) error {
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	reader := &transcript.Reader{Cwd: paths.Clean(cwd), Home: environment.Variables.Home()}
	var logs []*transcript.Log
	if len(named) == 0 {
		logs, err = reader.Discover(f.Project, environment.Variables)
	} else {
		logs, err = reader.Find(named)
	}
	if err != nil {
		return err
	}
	compiled, err := newPolicies()
	if err != nil {
		return err
	}
	run := &transcriptRun{machine: newMachine(compiled), environment: environment, filter: f, report: report, watchers: map[string]*watcher{}}
	return run.all(ctx, reader, logs)
}

func (r *transcriptRun) all(ctx context.Context, reader *transcript.Reader, logs []*transcript.Log) error {
	r.report.Habits = &Habits{Sessions: map[string]int{}, Pushes: Standings{Places: []string{}}, Dones: Standings{Places: []string{}}}
	var done, total float64
	for _, log := range logs {
		total += float64(log.Bytes)
	}
	isReadable := false
	var err error
	for i := 0; i < len(logs) && err == nil; i++ {
		session, start, size := reader.Load(logs[i]), done, float64(logs[i].Bytes)
		isReadable = isReadable || session.Host != ""
		err = r.session(ctx, session, int(size), func(fraction float64) { r.report.advance((start + fraction*size) / total) })
		done += size
	}
	if err := r.queue.finish(ctx, err); err != nil {
		return err
	}
	r.report.Skipped, r.report.Unsure = r.problems.Lines()
	if !isReadable {
		return errors.New(strings.Join(r.report.Skipped, "; "))
	}
	return nil
}

// note adds problems in their turn.
func (r *transcriptRun) note(ctx context.Context, problems ...transcript.Problem) error {
	return r.queue.add(ctx, &moment{done: func(*Step) { r.problems.Add(problems...) }})
}

func (r *transcriptRun) session(ctx context.Context, session *transcript.Session, bytes int, advance func(float64)) error {
	if len(session.Items) == 0 {
		return r.note(ctx, session.Problems...)
	}
	root := core.FindRoot(session.Items[0].Cwd)
	_, isInProject := paths.Rel(r.filter.Project, root)
	isNamed := func(item transcript.Item) bool { return strings.Contains(item.Session, r.filter.Session) }
	if (r.filter.Project != "" && !isInProject) || !slices.ContainsFunc(session.Items, isNamed) {
		return nil
	}
	err := r.note(ctx, session.Problems...)
	isCounted := false
	for i := 0; i < len(session.Items) && err == nil; i++ {
		item := &session.Items[i]
		if cause := event.Validate(&item.Event); cause != nil {
			err = r.note(ctx, transcript.Problem{Cause: transcript.Invalid, Place: item.Place, Detail: cause.Error()})
			continue
		}
		watch := r.watcherOf(item.Session)
		var now standing
		err = r.queue.add(ctx, &moment{
			machine: r.machine, session: item.Session, bytes: bytes / len(session.Items),
			prepare:   func() (*Step, *past, error) { return r.item(item, root, session) },
			alongside: func(step *Step) { now = watch.see(ctx, step, &item.Event) },
			done: func(step *Step) {
				advance(float64(i) / float64(len(session.Items)))
				if r.count(step, item, now) && !isCounted {
					isCounted = true
					r.report.Habits.Sessions[session.Host]++
				}
			},
		})
	}
	return err
}

// count adds a step to the report. One that the filter leaves out, or that another session has too, only gives evidence.
func (r *transcriptRun) count(step *Step, item *transcript.Item, now standing) (isCounted bool) {
	if now.err != nil {
		r.problems.Add(transcript.Problem{Cause: transcript.Uncounted, Place: item.Place, Detail: now.err.Error()})
	}
	at := step.Input.Time
	if item.IsCopy || (r.filter.Since != 0 && at < r.filter.Since) || (r.filter.Until != 0 && at >= r.filter.Until) {
		return false
	}
	isSupposed := func(fact input.Fact) bool { return readNeed(fact.Need).Kind == contentKind }
	step.Approximate = step.Approximate || (len(step.Now.Findings) > 0 && slices.ContainsFunc(step.Input.Facts, isSupposed))
	r.report.add(step, r.parts)
	if !item.Refused {
		r.report.Habits.Pushes.add(now.Pushes, item.Place, r.report.Examples)
		r.report.Habits.Dones.add(now.Dones, item.Place, r.report.Examples)
	}
	return true
}

func (r *transcriptRun) item(item *transcript.Item, root string, session *transcript.Session) (*Step, *past, error) {
	environment := r.environment
	environment.Host = session.Host
	in, err := core.Describe(&core.Request{Event: item.Event, Environment: environment}, root)
	step := &Step{ID: item.Place, Input: in, Then: event.Decision{Effect: event.Allow}}
	if err != nil {
		step.Unknown = map[string]string{anyRule: err.Error()}
		return step, nil, nil
	}
	in.Settings.Off = ""
	if item.Refused {
		step.Then.Effect = event.Deny
	}
	p := &past{bundle: r.bundle, layers: evaluator.Layers{}, fact: r.factsOf(&item.Event, in, session.Skills)}
	for _, location := range r.environment.Locations(root) {
		layer, err := r.at(location, in.Home)
		if err != nil {
			return nil, nil, err
		}
		if layer != nil {
			state := stateOf(location.Name, location.Path, layer)
			state.Locked = location.Locks(layer.Policy)
			p.layers[location.Name], in.Layers = layer, append(in.Layers, state)
		}
	}
	// Globs, links and folders were looked up on the disk of today.
	step.Approximate = item.IsGuess || len(in.Reads)+len(in.Writes) > 0
	told := takeFromTheEdits(in, item.Tool)
	p.variants = func(in *input.Input) map[string]input.Input { return withoutTheDisk(in, told) }
	return step, p, nil
}

// contentKind is that of the fact about what a push or a commit sends.
const contentKind = "content"

func (r *transcriptRun) factsOf(e *event.Event, in *input.Input, skills []event.Skill) recall {
	source := &facts.Source{Event: e, Input: in, Variables: r.environment.Variables, Past: true}
	source.Catalog = func(context.Context) (listed []catalog.Skill, _ error) {
		if skills == nil {
			return nil, errors.New("the transcript lists no skills")
		}
		for _, skill := range skills {
			listed = append(listed, catalog.Skill(skill))
		}
		return listed, nil
	}
	return func(ctx context.Context, n need, evidence documentReader) (input.Fact, bool) {
		// As outside git, a push is taken to send the work tree. So one with no run before it is denied, and is not merely unknown.
		if n.Kind == contentKind && !n.AnyRef {
			return input.Fact{Missing: true}, true
		}
		source.Document = evidence
		fact, err := source.Fill(ctx, n.raw)
		return fact, err == nil
	}
}

// takeFromTheEdits sets whether a file existed, where a file tool's own change shows that. It gives the positions of those writes.
func takeFromTheEdits(in *input.Input, tool *event.Tool) map[int]bool {
	told := map[int]bool{}
	if tool == nil || tool.Kind != event.KindWrite || len(tool.Changes) != len(in.Writes) {
		return told
	}
	for i, change := range tool.Changes {
		told[i] = change.Delete || change.Old != nil
		if told[i] {
			in.Writes[i].Exists = change.Delete || *change.Old != ""
		}
	}
	return told
}

// withoutTheDisk gives the input as it may have been instead, by what the transcript does not record.
func withoutTheDisk(in *input.Input, told map[int]bool) map[string]input.Input {
	variants := map[string]input.Input{}
	flipped, first := *in, ""
	flipped.Writes = slices.Clone(in.Writes)
	for i, file := range in.Writes {
		if !told[i] {
			flipped.Writes[i].Exists = !file.Exists
			first = cmp.Or(first, file.Path)
		}
	}
	if first != "" {
		variants["whether "+first+" existed"] = flipped
	}
	if in.Shell == nil {
		return variants
	}
	scripts := map[string]bool{}
	fromDisk := func(script string) bool {
		_, isLeft := in.Shell.Contents[script]
		_, isDrafted := in.Shell.Drafts[script]
		if script == "" || isLeft || isDrafted {
			return false
		}
		scripts[script] = true
		return true
	}
	other, line := *in, *in.Shell
	other.Shell, line.Code = &line, nil
	inScript := map[int]bool{}
	for _, list := range []*[]*shell.Call{&line.Calls, &line.Wrappers} {
		*list = slices.DeleteFunc(slices.Clone(*list), func(call *shell.Call) bool {
			inScript[call.Seq] = fromDisk(call.Script)
			return inScript[call.Seq]
		})
	}
	for _, usage := range in.Shell.Code {
		if !fromDisk(usage.Origin) {
			line.Code = append(line.Code, usage)
		}
	}
	for _, list := range []*[]input.File{&other.Reads, &other.Writes} {
		// A redirection has a number of its own, and may be the script's.
		*list = slices.DeleteFunc(slices.Clone(*list), func(file input.File) bool {
			isScripts, isCall := inScript[file.Seq]
			return isScripts || !isCall
		})
	}
	if len(scripts) > 0 {
		variants["what "+slices.Min(slices.Collect(maps.Keys(scripts)))+" held"] = other
	}
	return variants
}
