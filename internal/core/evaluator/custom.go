package evaluator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage"

	"github.com/skillgate-dev/skillgate/internal/model/input"
)

const (
	customDeadline = time.Second
	// customRounds leaves the decision's last round of facts for the waivers.
	customRounds = 2
)

var (
	customKey = ast.StringTerm("custom")

	errCustomDeadline = errors.New("it ran past its deadline")
)

// customRules is a layer's own Rego, in a compiler of its own.
type customRules struct {
	bundle *Bundle
	// modules are the layer's and the library's, and data is all that they can read.
	modules map[string]*ast.Module
	data    storage.Store
	query   *query
	outputs []customOutput
	// watcher is only set in a copy that is made for a person to look into.
	watcher *watcher
	// runaways counts the evaluations that go on past their deadline.
	runaways atomic.Int32
}

// add gives the input with what the rules found as its "custom", where they found anything.
// Their failure is one more finding. Were it the decision's, a module could fail on purpose to silence the other layers.
func (c *customRules) add(ctx context.Context, in ast.Object, evidence input.Evidence) (ast.Object, error) {
	if c == nil || textAt(in, "event") == string(input.EventControl) {
		return in, nil
	}
	found, err := c.outcome(ctx, in, evidence)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		failure, err := c.failed(ctx, in, err)
		if err != nil {
			return nil, err
		}
		found.Findings = append(found.Findings, failure.Findings...)
	}
	if len(found.Findings)+len(found.Needs)+len(found.Updates)+len(found.Context) == 0 {
		return in, nil
	}
	term, err := toTerm(found)
	return with(in, ast.Item(customKey, term)), err
}

// outcome gives what the rules find. If only their updates are refused, the rest comes with the error.
func (c *customRules) outcome(ctx context.Context, in ast.Object, evidence input.Evidence) (input.Custom, error) {
	layer := textAt(in, "layer", "name")
	if evidence.HasState() {
		seen, err := toTerm(evidence.SeenBy(layer))
		if err != nil {
			return input.Custom{}, err
		}
		in = replaced(in, "evidence", seen)
	}
	found, err := c.settle(ctx, in)
	if err != nil {
		return input.Custom{}, err
	}
	found.Updates, err = confineUpdates(found.Updates, layer, evidence)
	return found, err
}

// failed lets the failure rules judge an error.
func (c *customRules) failed(ctx context.Context, in ast.Object, cause error) (found input.Custom, err error) {
	failure, err := toTerm(input.Failure{Rule: "engine.error", Cause: fmt.Sprintf("the %s policy's Rego failed: %v", textAt(in, "layer", "name"), cause)})
	if err != nil {
		return found, err
	}
	q, err := c.bundle.query("data.skillgate.failure.result", "skillgate/failure/")
	if err == nil {
		err = q.eval(ctx, replaced(in, "failure", failure), &found)
	}
	return found, err
}

// settle evaluates the rules until they need a fact that the input lacks, or need no more.
// They see only the facts that they asked for, so that each round here is a round of the decision's.
func (c *customRules) settle(ctx context.Context, in ast.Object) (input.Custom, error) {
	limit := customDeadline
	if end, has := ctx.Deadline(); has {
		limit = min(limit, time.Until(end)/4)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	seen := ast.NewArray()
	for round := 0; ; round++ {
		found, err := c.evaluate(ctx, replaced(in, "facts", ast.NewTerm(seen)))
		if err != nil {
			return found, err
		}
		var answers []*ast.Term
		var waiting []json.RawMessage
		for _, need := range found.Needs {
			term, err := toTerm(need)
			switch {
			case err != nil:
				return found, err
			case factFor(seen, term) != nil:
				continue
			case round == customRounds:
				return found, fmt.Errorf("it still needs %s after %d rounds of facts", need, customRounds)
			}
			fact, err := answerFor(in, need, term)
			if err != nil {
				return found, err
			} else if fact == nil {
				waiting = append(waiting, need)
			}
			answers = append(answers, fact)
		}
		found.Needs = waiting
		if len(waiting) > 0 || len(answers) == 0 {
			return found, nil
		}
		for _, fact := range answers {
			seen = seen.Append(fact)
		}
	}
}

// evaluate returns when the context ends even if the evaluation goes on, since some built-ins ignore a deadline.
func (c *customRules) evaluate(ctx context.Context, in ast.Object) (input.Custom, error) {
	if c.runaways.Load() > 0 {
		return input.Custom{}, errCustomDeadline
	}
	var encoded string
	done := background(func() error {
		options := append(c.watcher.start(), rego.EvalParsedInput(in), rego.EvalQueryTracer(&meter{left: customBudget}))
		results, err := c.query.prepared.Eval(ctx, options...)
		if len(results) > 0 {
			encoded, _ = results[0].Expressions[0].Value.(string)
		}
		return err
	})
	select {
	case ended := <-done:
		if ended.err == nil {
			return readOutputs(c.outputs, encoded)
		} else if ctx.Err() == nil {
			return input.Custom{}, ended.err
		}
	case <-ctx.Done():
		go c.awaitRunaway(done)
	}
	return input.Custom{}, errCustomDeadline
}

// ending is how work in the background ended.
type ending struct{ err error }

// background starts work, and takes its panic for its error.
func background(work func() error) <-chan ending {
	done := make(chan ending, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- ending{fmt.Errorf("%v", cause)}
			}
		}()
		done <- ending{work()}
	}()
	return done
}

// awaitRunaway keeps evaluations that cannot be stopped from piling up in a resident engine.
func (c *customRules) awaitRunaway(done <-chan ending) {
	select {
	case <-done:
	case <-time.After(customDeadline):
		c.runaways.Add(1)
		<-done
		c.runaways.Add(-1)
	}
}

// replaced gives a shallow copy of an object with one key set.
func replaced(object ast.Object, key string, value *ast.Term) ast.Object {
	copied := with(object)
	copied.Insert(ast.InternedTerm(key), value)
	return copied
}

// textAt gives the string at a path of keys; "" if there is none.
func textAt(value ast.Value, keys ...string) string {
	for _, key := range keys {
		object, _ := value.(ast.Object)
		if object == nil || object.Get(ast.InternedTerm(key)) == nil {
			return ""
		}
		value = object.Get(ast.InternedTerm(key)).Value
	}
	text, _ := value.(ast.String)
	return string(text)
}
