package routescore

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
)

// The parts of a set of fixtures.
const (
	All     = "all"
	Tuning  = "tuning"
	HeldOut = "held-out"
)

// Part gives the fixtures of one part. Only a prompt's text decides its part, so it stays there in every file and order.
func Part(fixtures []Fixture, part string) ([]Fixture, error) {
	if part == All {
		return fixtures, nil
	}
	if part != Tuning && part != HeldOut {
		return nil, fmt.Errorf("the part must be %s, %s or %s, not %q", All, Tuning, HeldOut, part)
	}
	kept := slices.DeleteFunc(slices.Clone(fixtures), func(f Fixture) bool { return partOf(f.Prompt) != part })
	if len(kept) == 0 {
		return nil, fmt.Errorf("no prompt falls into the %s part", part)
	}
	return kept, nil
}

func partOf(prompt string) string {
	digest := sha256.Sum256([]byte(prompt))
	if binary.BigEndian.Uint64(digest[:])%3 == 0 {
		return HeldOut
	}
	return Tuning
}
