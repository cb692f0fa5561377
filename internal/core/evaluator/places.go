package evaluator

import (
	"fmt"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// widened keeps the last few copies of a layer that have the rules of some places.
type widened struct {
	sync.Mutex
	byInstances map[string]*Layer
}

const maxWidened = 32

// For gives the layer with a rule for each place that fits an `each` and that the input shows. Which of them apply, Rego decides.
func (l *Layer) For(name string, in *input.Input) (*Layer, error) {
	if !l.Policy.HasTemplates() {
		return l, nil
	}
	instances := l.Policy.Instances(in.Touched(name))
	if instances == nil {
		return l, nil
	}
	key := fmt.Sprintf("%#v", instances)
	l.widened.Lock()
	defer l.widened.Unlock()
	if known := l.widened.byInstances[key]; known != nil {
		return known, nil
	}
	parsed, err := l.Policy.With(instances)
	if err != nil {
		return nil, err
	}
	wider := *l
	err = wider.setPolicy(parsed)
	if err != nil {
		return nil, err
	}
	if len(l.widened.byInstances)%maxWidened == 0 {
		l.widened.byInstances = map[string]*Layer{}
	}
	l.widened.byInstances[key] = &wider
	return &wider, nil
}
