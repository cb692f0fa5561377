package replay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	policies    *policies
	environment core.Environment
	filter      store.Filter
	report      *Report
}

// Transcripts replays the transcripts in files and folders under the layers of today, as if nothing had objected at the time.
func Transcripts(ctx context.Context, places []string, f store.Filter, environment core.Environment, report *Report) (err error) {
	files, err := transcript.Find(places)
	if err != nil {
		return err
	}
	run := &transcriptRun{environment: environment, filter: f, report: report}
	run.policies, err = newPolicies()
	if err != nil {
		return err
	}
	run.machine, err = newMachine(ctx, run.policies.parts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, run.scratch.Close()) }()
	var done, total float64
	for _, file := range files {
		total += float64(file.Bytes)
	}
	readable := false
	for _, file := range files {
		session := transcript.Load(file.Path)
		report.Skipped, readable = append(report.Skipped, session.Problems...), readable || session.Host != ""
		advance := func(fraction float64) { report.advance((done + fraction*float64(file.Bytes)) / total) }
		if err := run.session(ctx, session, advance); err != nil {
			return err
		}
		done += float64(file.Bytes)
	}
	if !readable {
		return errors.New(report.Skipped[0])
	}
	return nil
}

func (r *transcriptRun) session(ctx context.Context, session *transcript.Session, advance func(float64)) error {
	root := ""
	r.environment.Host = session.Host
	for i, item := range session.Items {
		advance(float64(i) / float64(len(session.Items)))
		if err := event.Validate(&item.Event); err != nil {
			r.report.Skipped = append(r.report.Skipped, fmt.Sprintf("%s: %v", item.Place, err))
			continue
		}
		if root == "" {
			root = core.FindRoot(item.Cwd)
		}
		if (r.filter.Project != "" && root != r.filter.Project) || !strings.Contains(item.Session, r.filter.Session) {
			return nil
		}
		step, err := r.item(ctx, &item, root, session.Skills)
		if err != nil {
			return err
		}
		if at := step.Input.Time; at >= r.filter.Since && (r.filter.Until == 0 || at < r.filter.Until) {
			r.report.add(step, r.parts)
		}
	}
	return nil
}

func (r *transcriptRun) item(ctx context.Context, item *transcript.Item, root string, skills []event.Skill) (*Step, error) {
	in, err := core.Describe(&core.Request{Event: item.Event, Environment: r.environment}, root)
	step := &Step{ID: item.Place, Input: in, Then: event.Decision{Effect: event.Allow}}
	if err != nil {
		step.Unknown = map[string]string{anyRule: err.Error()}
		return step, nil
	}
	in.Settings.Off = ""
	if item.Refused {
		step.Then.Effect = event.Deny
	}
	p := past{bundle: r.policies.bundle, layers: evaluator.Layers{}, fact: r.factsOf(&item.Event, in, skills)}
	for _, location := range r.environment.Locations(root) {
		layer, err := r.policies.at(location, in.Home)
		if err != nil {
			return nil, err
		}
		if layer != nil {
			p.layers[location.Name], in.Layers = layer, append(in.Layers, stateOf(location.Name, location.Path, layer))
		}
	}
	// Globs, links and folders were looked up on the disk of today.
	step.Approximate = len(in.Reads)+len(in.Writes) > 0
	p.variants = withoutTheDisk
	_, err = r.play(ctx, step, p)
	return step, err
}

func (r *transcriptRun) factsOf(e *event.Event, in *input.Input, skills []event.Skill) recall {
	source := &facts.Source{Event: e, Input: in, Variables: r.environment.Variables, Store: r.scratch, Past: true}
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
		source.Document = evidence
		fact, err := source.Fill(ctx, n.raw)
		return fact, err == nil
	}
}

// withoutTheDisk gives the input as it may have been instead, by what the transcript does not record.
func withoutTheDisk(in *input.Input) map[string]input.Input {
	variants := map[string]input.Input{}
	if len(in.Writes) > 0 {
		other := *in
		other.Writes = slices.Clone(in.Writes)
		for i := range other.Writes {
			other.Writes[i].Exists = !other.Writes[i].Exists
		}
		variants["whether "+in.Writes[0].Path+" existed"] = other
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
