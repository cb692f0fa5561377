package bundles

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Revision orders bundles: numbers joined by dots, then perhaps "+" and a label that takes no part in the order.
type Revision struct {
	text    string
	numbers []uint64
}

var revisionForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^v?(\d{1,18}(?:\.\d{1,18}){0,7})(?:\+[\w.-]{1,64})?$`)
})

// ParseRevision reads a revision such as 42, v1.4.0 or 20260131.0900+3f2c1ab.
func ParseRevision(text string) (Revision, error) {
	match := revisionForm().FindStringSubmatch(text)
	if match == nil {
		return Revision{}, fmt.Errorf("the revision %q cannot be ordered: use numbers and dots, and put a label after a plus, as in 42+3f2c1ab", text)
	}
	revision := Revision{text: text}
	for part := range strings.SplitSeq(match[1], ".") {
		number, _ := strconv.ParseUint(part, 10, 64) // The form allows no more digits than fit.
		revision.numbers = append(revision.numbers, number)
	}
	return revision, nil
}

// RevisionAt is the text of the revision of a bundle that is built at some time.
func RevisionAt(now time.Time) string { return now.UTC().Format("20060102.150405.000") }

func (r Revision) String() string { return r.text }

func (r Revision) compare(other Revision) int { return slices.Compare(r.numbers, other.numbers) }
