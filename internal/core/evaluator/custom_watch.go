package evaluator

import (
	"bytes"
	"context"
	"fmt"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/topdown/print"

	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// A rule in a long loop would otherwise fill the memory.
const (
	maxPrintedBytes = 1 << 20
	maxTraceEvents  = 50_000
)

// Watch evaluates each layer's own Rego again on the input of a decision, and gives what it prints, and if asked OPA's trace.
// Only the last round shows, which has all the facts. Decisions themselves leave `print` out.
func (b *Bundle) Watch(ctx context.Context, in *input.Input, layers Layers, withTrace bool, short func(file string) string) (string, error) {
	common, err := commonInput(in, layers)
	if err != nil {
		return "", err
	}
	var shown bytes.Buffer
	for position, state := range in.Layers {
		layer := layers[state.Name]
		if layer == nil || layer.custom == nil {
			continue
		}
		w := &watcher{withTrace: withTrace, short: short}
		rules, err := layer.custom.watchedBy(w)
		if err != nil {
			fmt.Fprintf(&shown, "The %s layer's `print` cannot be shown: %v\n", state.Name, RegoProblems(err, state.Path))
			continue
		}
		if _, err := rules.add(ctx, layerInput(common, layer, position), in.Evidence); err != nil {
			return "", err
		}
		w.show(&shown)
	}
	return shown.String(), nil
}

func (c *customRules) watchedBy(w *watcher) (*customRules, error) {
	q, err := compileAndPrepare(newCompiler().WithEnablePrintStatements(true), c.modules, c.data, c.collector())
	return &customRules{bundle: c.bundle, outputs: c.outputs, query: q, watcher: w}, err
}

// watcher keeps what one evaluation prints and does. That may go on past its deadline, while it is being shown.
type watcher struct {
	withTrace bool
	// short gives the name under which a file is shown.
	short func(file string) string

	mutex   sync.Mutex
	printed bytes.Buffer
	events  []*topdown.Event
}

// start forgets the round before, and gives the options of the next. Without a watcher there are none.
func (w *watcher) start() []rego.EvalOption {
	if w == nil {
		return nil
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.printed.Reset()
	w.events = nil
	return []rego.EvalOption{rego.EvalPrintHook(w), rego.EvalQueryTracer(w)}
}

func (w *watcher) Print(at print.Context, text string) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.printed.Len() < maxPrintedBytes {
		fmt.Fprintf(&w.printed, "%s:%d: %s\n", w.short(at.Location.File), at.Location.Row, text)
	}
	return nil
}

func (w *watcher) Enabled() bool             { return w.withTrace }
func (*watcher) Config() topdown.TraceConfig { return topdown.TraceConfig{PlugLocalVars: true} }

func (w *watcher) TraceEvent(e topdown.Event) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(w.events) == maxTraceEvents {
		return
	}
	if e.Location != nil {
		e.Location = &ast.Location{File: w.short(e.Location.File), Row: e.Location.Row, Col: e.Location.Col}
	}
	w.events = append(w.events, &e)
}

func (w *watcher) show(out *bytes.Buffer) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	topdown.PrettyTraceWithLocation(out, w.events)
	if len(w.events) == maxTraceEvents {
		fmt.Fprintf(out, "The trace is cut after %d steps.\n", maxTraceEvents)
	}
	out.Write(w.printed.Bytes())
	if w.printed.Len() >= maxPrintedBytes {
		fmt.Fprintf(out, "What was printed is cut after %d bytes.\n", maxPrintedBytes)
	}
}
