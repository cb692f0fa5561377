// Package decisionid names decisions. It imports nothing heavy, because the hook client uses it.
package decisionid

import (
	"math/rand/v2"
	"strconv"
	"time"
)

// New gives an id that sorts by time, which keeps the ledger's index cheap to append to.
func New(now time.Time) string {
	const randomCharacters, alphabet = 10, "abcdefghijklmnopqrstuvwxyz234567"
	id := strconv.AppendInt(nil, now.UnixMilli(), 36)
	for range randomCharacters {
		id = append(id, alphabet[rand.N(len(alphabet))])
	}
	return string(id)
}
