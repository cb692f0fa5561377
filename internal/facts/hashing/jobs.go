package hashing

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"
)

// maxOvertime bounds work that nobody waits for any more.
const maxOvertime = time.Hour

// job is the work on one file or tree. It goes on when its caller stops waiting, so that a retry finds the cache filled.
// Jobs of one name take turns. They share no result, since the files may have changed after the earlier one began.
type job struct {
	name string
	// resumable work keeps what it has read when it is stopped. So once it is abandoned, the next caller stops it
	// and starts afresh, and never waits for files that count no longer.
	resumable bool

	// waiting ends when the caller stops waiting, and the job is then abandoned.
	waiting      context.Context
	giveUp, stop context.CancelFunc
	done         chan struct{}
	backlog      atomic.Pointer[Backlog]
}

// announce says what the job has to read. A caller who has no time for that stops waiting at once.
func (j *job) announce(backlog *Backlog) {
	j.backlog.Store(backlog)
	if backlog.Outlasts(j.waiting) {
		j.giveUp()
	}
}

// overtaken reports whether an error leaves abandoned work without a use: its list of files is out of date.
func (j *job) overtaken(err error) bool { return errors.Is(err, ErrChanged) && j.waiting.Err() != nil }

func outlasting[T any](ctx context.Context, h *Hasher, own *job, do func(context.Context) (T, error)) (none T, err error) {
	overtime, stop := context.WithCancel(h.life)
	own.done, own.stop = make(chan struct{}), stop
	own.waiting, own.giveUp = context.WithCancel(ctx)
	defer own.giveUp()
	if err := h.takeTurn(ctx, own); err != nil {
		stop()
		return none, err
	}
	var value T
	var failure error
	go func() {
		defer h.release(own)
		defer recoverInto(&failure)
		defer time.AfterFunc(maxOvertime, stop).Stop()
		value, failure = do(overtime)
	}()
	select {
	case <-own.done:
		return value, failure
	case <-own.waiting.Done():
		return none, own.whyLate(ctx)
	}
}

func (j *job) whyLate(ctx context.Context) error {
	if backlog := j.backlog.Load(); backlog != nil && !errors.Is(ctx.Err(), context.Canceled) {
		return backlog
	}
	return ctx.Err()
}

func (h *Hasher) takeTurn(ctx context.Context, own *job) error {
	for earlier := h.claim(own); earlier != nil; earlier = h.claim(own) {
		if err := earlier.await(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) await(ctx context.Context) error {
	for abandoned := j.waiting.Done(); ; abandoned = nil {
		if backlog := j.backlog.Load(); backlog != nil && !j.resumable && backlog.Outlasts(ctx) {
			return backlog
		}
		select {
		case <-j.done:
			return nil
		case <-ctx.Done():
			return j.whyLate(ctx)
		case <-abandoned:
		}
		if j.resumable {
			j.stop()
		}
	}
}

func (h *Hasher) claim(own *job) (earlier *job) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	earlier = h.running[own.name]
	if earlier == nil {
		h.running[own.name] = own
	}
	return earlier
}

func (h *Hasher) release(own *job) {
	own.stop()
	h.mutex.Lock()
	defer h.mutex.Unlock()
	delete(h.running, own.name)
	close(own.done)
}

// Busy reports whether anything is being hashed, perhaps for a caller that has stopped waiting.
func (h *Hasher) Busy() bool { return len(h.jobs()) > 0 }

func (h *Hasher) jobs() []*job {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return slices.Collect(maps.Values(h.running))
}

// Stop ends all hashing for good, so that no git outlives the process. It gives each job a moment to keep what it has read.
func (h *Hasher) Stop() {
	h.end()
	moment, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	for _, running := range h.jobs() {
		select {
		case <-running.done:
		case <-moment.Done():
		}
	}
}

// recoverInto makes a panic an error: in a goroutine of its own it would end the process without a reply.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic while hashing: %v", cause)
	}
}
