package redact

import (
	"slices"
	"strings"
	"sync"
)

// span is the start and end of a secret.
type span [2]int

// A detector looks at text where one of its hints stands, from at to end.
// It gives the secrets there, and how far it has looked: it is not asked again before that, so the work stays linear.
type detector struct {
	// hints are in lower case, and match in any.
	hints string
	look  func(text string, at, end int) (found []span, past int)
}

type hint struct {
	text     string
	detector int
}

// hintIndex finds the hints that start with two letters, so that one pass over a text finds all of them.
type hintIndex struct {
	detectors []detector
	bucket    [1 << 16]uint8
	buckets   [][]hint
}

// pairAt folds letter case, and some other characters with it.
func pairAt(text string, at int) uint16 { return uint16(text[at])<<8 | uint16(text[at+1]) | 0x2020 }

var hints = sync.OnceValue(func() *hintIndex {
	index := &hintIndex{detectors: readForms(formsText), buckets: [][]hint{nil}}
	for i, d := range index.detectors {
		for text := range strings.FieldsSeq(d.hints) {
			text = strings.TrimSuffix(text, "*")
			bucket := &index.bucket[pairAt(text, 0)]
			if *bucket == 0 {
				*bucket, index.buckets = uint8(len(index.buckets)), append(index.buckets, nil)
			}
			index.buckets[*bucket] = append(index.buckets[*bucket], hint{text, i})
		}
	}
	return index
})

// find gives the secrets of a text that some sign marks as such.
func find(text string) (spans []span) {
	index := hints()
	var looked []int
	for at := 0; at+2 < len(text); at++ {
		bucket := index.bucket[pairAt(text, at)]
		if bucket == 0 {
			continue
		}
		for _, h := range index.buckets[bucket] {
			end := at + len(h.text)
			if end > len(text) || text[end-1]|0x20 != h.text[len(h.text)-1]|0x20 || !strings.EqualFold(text[at:end], h.text) {
				continue
			}
			if looked == nil {
				looked = make([]int, len(index.detectors))
			}
			if at >= looked[h.detector] {
				var found []span
				found, looked[h.detector] = index.detectors[h.detector].look(text, at, end)
				spans = append(spans, found...)
			}
		}
	}
	return slices.DeleteFunc(spans, func(s span) bool { return text[s[0]:s[1]] == Mark })
}

func skip(text string, at int, while func(byte) bool) int {
	for at < len(text) && while(text[at]) {
		at++
	}
	return at
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }
