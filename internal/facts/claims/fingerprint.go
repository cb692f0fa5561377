package claims

import (
	"strconv"
	"strings"
)

// Fingerprint recognises a text when it is quoted, without holding it. It is a rolling hash, and no proof against forgery.
type Fingerprint struct {
	Bytes int    `json:"bytes"`
	Hash  string `json:"hash"`
}

// quotedCharacters is how much of a text a quotation must have.
const quotedCharacters = 160

// The multiplier is odd, and its bits are well mixed.
const multiplier = 0x9E3779B97F4A7C15

// Quotable brings a text into the form in which quotations are compared: letter case and spacing aside.
func Quotable(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(plain(text)), " "))
}

// FingerprintOf takes the start of a text.
func FingerprintOf(text string) Fingerprint {
	characters := []rune(Quotable(colour().ReplaceAllString(text[:min(len(text), 16*quotedCharacters)], "")))
	start := strings.TrimSpace(string(characters[:min(len(characters), quotedCharacters)]))
	var hash uint64
	for i := range len(start) {
		hash = hash*multiplier + uint64(start[i])
	}
	return Fingerprint{len(start), strconv.FormatUint(hash, 16)}
}

// In reports whether a Quotable text quotes it. The empty text is in every one.
func (f Fingerprint) In(quotable string) bool {
	want, _ := strconv.ParseUint(f.Hash, 16, 64) // The zero Fingerprint has no hash.
	hash, leaving := uint64(0), uint64(1)
	for i := range len(quotable) {
		hash = hash*multiplier + uint64(quotable[i])
		if i < f.Bytes {
			leaving *= multiplier
		} else {
			hash -= leaving * uint64(quotable[i-f.Bytes])
		}
		if i+1 >= f.Bytes && hash == want {
			return true
		}
	}
	return f.Bytes == 0
}
