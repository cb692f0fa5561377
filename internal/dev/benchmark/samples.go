package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// series is the timings of one kind of work.
type series struct {
	work func() time.Duration
	// every makes slow work run only in one round of so many, and burst makes quick work run several times in a round.
	every, burst int
	times        []time.Duration
}

// sideBySide runs each series in every round, in a new order each time, so that all meet the same load.
// The first round warms up, and is not counted.
func sideBySide(rounds int, all ...*series) {
	for round := range rounds + 1 {
		for _, i := range rand.Perm(len(all)) {
			s := all[i]
			if round%max(s.every, 1) != 0 {
				continue
			}
			for range max(s.burst, 1) {
				if took := s.work(); round > 0 {
					s.add(took)
				}
			}
		}
	}
}

func (s *series) add(took time.Duration) { s.times = append(s.times, took) }

func (s *series) mean() time.Duration {
	var total time.Duration
	for _, took := range s.times {
		total += took
	}
	return total / time.Duration(len(s.times))
}

func (s *series) percentile(p int) time.Duration {
	slices.Sort(s.times)
	return s.times[len(s.times)*p/100]
}

func (s *series) median() time.Duration { return s.percentile(50) }

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

func ms(d time.Duration) string {
	if d >= 100*time.Millisecond {
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
}

func ratio(work string, own, other time.Duration, otherName string) row {
	return row{work: work, measured: fmt.Sprintf("%s, %.2f× %s (%s)", ms(own), float64(own)/float64(other), otherName, ms(other))}
}

func atMost(limit float64, work string, own, other time.Duration, otherName string) row {
	r := ratio(work, own, other, otherName)
	r.target, r.met = fmt.Sprintf("at most %g×", limit), float64(own) <= limit*float64(other)
	return r
}
