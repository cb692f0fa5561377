package claims

import (
	"iter"
	"math"
	"strconv"
	"strings"
)

// Outputs are kept only as hashes, so a rounded number is found by trying the values that round to it.
// Keeping each long number also at this many significant digits makes those values few.
const coarseDigits = 4

// Coarse gives a number at four significant digits, without its sign; "" if it has no more than that.
func Coarse(number string) string {
	if len(strings.Trim(strings.ReplaceAll(number, ".", ""), "-0")) <= coarseDigits {
		return ""
	}
	return coarse(magnitude(number))
}

func coarse(value float64) string {
	return strconv.FormatFloat(magnitude(strconv.FormatFloat(value, 'e', coarseDigits-1, 64)), 'f', -1, 64)
}

func magnitude(number string) float64 {
	value, _ := strconv.ParseFloat(number, 64) // Every number that this package finds parses.
	return math.Abs(value)
}

// tolerance is how far a true value may be from a number, by its last digit and the words around it. A plain count is exact.
func tolerance(value, before, after string) float64 {
	_, fraction, hasFraction := strings.Cut(value, ".")
	lastPlace := math.Pow10(-len(fraction))
	if !hasFraction {
		lastPlace = math.Pow10(len(value) - len(strings.TrimRight(value, "0")))
	}
	isBound := boundBefore().MatchString(before) || strings.HasPrefix(after, "+")
	switch {
	case isBound:
		return max(min(lastPlace, magnitude(value)/5), min(lastPlace, 1))
	case roughlyBefore().MatchString(before):
		return max(min(lastPlace/2, magnitude(value)/10), min(lastPlace, 1)/2)
	case hasFraction || measureAfter().MatchString(after):
		return min(lastPlace, 1) / 2
	}
	return 0
}

// Unrounded lists the numbers, at four significant digits, that a Number may be a rounding of. A percentage may come from a fraction.
func (c Claim) Unrounded() iter.Seq[string] {
	return func(yield func(string) bool) {
		scales := []float64{1}
		if c.isPercent {
			scales = append(scales, 100)
		}
		value := magnitude(c.Value)
		if c.tolerance == 0 || value == 0 {
			return
		}
		for _, scale := range scales {
			low, high := max(value-c.tolerance, value/2)/scale, (value+c.tolerance)/scale
			for at := low; at <= high; at += math.Pow10(int(math.Floor(math.Log10(at))) + 1 - coarseDigits) {
				if !yield(coarse(at)) {
					return
				}
			}
			if !yield(coarse(high)) {
				return
			}
		}
	}
}

// FollowsFrom reports whether a Number is the sum of two or of a row of some numbers, or the difference of two.
// A percentage may also be the share of one in another, or the change between them.
func (c Claim) FollowsFrom(numbers []string) bool {
	const slack = 1e-9
	value := magnitude(c.Value)
	fits := func(result float64) bool { return math.Abs(result-value) <= c.tolerance+slack }
	terms := make([]float64, len(numbers))
	for i, number := range numbers {
		terms[i] = magnitude(number)
	}
	for i, a := range terms {
		row := a
		for _, b := range terms[i+1:] {
			row += b
			difference := math.Abs(a - b)
			if fits(row) || fits(a+b) || fits(difference) {
				return true
			}
			// Among many numbers, some pair gives any percentage.
			const mostForShares = 6
			hasShares := c.isPercent && len(terms) <= mostForShares
			if hasShares && (fits(100*min(a, b)/max(a, b)) || fits(100*difference/a) || fits(100*difference/b)) {
				return true
			}
		}
	}
	return false
}
