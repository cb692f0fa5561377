package replay

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// moment is a past event that waits for its turn.
type moment struct {
	machine *machine
	session string
	// bytes is about what it takes in memory.
	bytes int
	// prepare gives the event afresh, and no past where there is nothing to evaluate. It runs beside other sessions, and so does alongside.
	prepare   func() (*Step, *past, error)
	alongside func(*Step)
	// done is called for one moment after the other, in their order.
	done func(*Step)

	step    *Step
	scouted *trial
	// err waits for the moment's turn, so that of two errors the earlier one is reported.
	err error
}

// queue plays moments on all cores, with the result of playing them in their order.
// Sessions share little, so a scout plays each one ahead. Then the few steps that rest on a wrong guess are played again.
type queue struct {
	waiting []*moment
	bytes   int
	// playing is the batch before, which goes on while the next is read.
	playing errgroup.Group
}

// A batch must hold several sessions for each core.
const (
	momentsPerCore = 2048
	maxBatchBytes  = 64 << 20
)

func (q *queue) add(ctx context.Context, m *moment) error {
	q.waiting, q.bytes = append(q.waiting, m), q.bytes+m.bytes
	if len(q.waiting) < momentsPerCore*runtime.GOMAXPROCS(0) && q.bytes < maxBatchBytes {
		return nil
	}
	return q.start(ctx)
}

func (q *queue) start(ctx context.Context) error {
	if err := q.playing.Wait(); err != nil {
		return err
	}
	batch := q.waiting
	q.waiting, q.bytes = nil, 0
	q.playing.Go(func() error { return playBatch(ctx, batch) })
	return nil
}

// finish returns when all has been played, or with the first error. cause is that of reading the moments.
func (q *queue) finish(ctx context.Context, cause error) error {
	if cause == nil {
		cause = q.start(ctx)
	}
	if err := q.playing.Wait(); err != nil {
		return err
	}
	return cause
}

func playBatch(ctx context.Context, batch []*moment) error {
	bySession := map[string][]*moment{}
	for _, m := range batch {
		if m.prepare != nil {
			bySession[m.session] = append(bySession[m.session], m)
		}
	}
	var scouts errgroup.Group
	scouts.SetLimit(4 * runtime.GOMAXPROCS(0)) // More than there are cores, so that a long session does not start last.
	for session, moments := range bySession {
		scouts.Go(func() error {
			playAhead(ctx, moments[0].machine.scout(session), moments)
			return nil
		})
	}
	_ = scouts.Wait() // Each moment keeps its own error.
	for _, m := range batch {
		if err := m.settle(ctx); err != nil {
			return err
		}
		m.done(m.step)
	}
	return ctx.Err()
}

func playAhead(ctx context.Context, scout *machine, moments []*moment) {
	for _, m := range moments {
		if m.err = m.playOn(ctx, scout); m.err != nil {
			return
		}
		if m.alongside != nil {
			m.alongside(m.step)
		}
	}
}

func (m *moment) playOn(ctx context.Context, on *machine) error {
	step, p, err := m.prepare()
	m.step = step
	if err == nil && p != nil {
		m.scouted, err = on.play(ctx, step, *p)
	}
	return err
}

func (m *moment) settle(ctx context.Context) error {
	if m.err != nil || m.scouted == nil {
		return m.err
	}
	isAdopted, err := m.machine.adopt(ctx, m.scouted)
	if isAdopted || err != nil {
		return err
	}
	return m.playOn(ctx, m.machine)
}
