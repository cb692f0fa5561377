package redact

import "strings"

// A place tells the word that a weak secret stood in from other uses of the same letters: scott/oracle from /opt/oracle.
// It holds no more than every copy has, since an option's value or a path is only a part of the word.
type place struct {
	// lead is the letters and signs before the secret, without quotes. For a secret that is a whole word, they end the word before.
	lead     string
	isFolder bool
}

// longestLead bounds the look back.
const longestLead = 64

var unquote = strings.NewReplacer(`"`, "", `'`, "", `\`, "")

func skipBack(text string, at int, while func(byte) bool) int {
	for limit := max(0, at-longestLead); at > limit && while(text[at-1]); {
		at--
	}
	return at
}

func placeOf(text string, start, end int) place {
	signs := skipBack(text, start, func(c byte) bool { return c > ' ' && !isInWord(c) })
	if unquote.Replace(text[signs:start]) == "" {
		signs = skipBack(text, signs, func(c byte) bool { return c >= ' ' && !isInWord(c) })
	}
	return place{unquote.Replace(text[skipBack(text, signs, isInWord):start]), strings.HasPrefix(text[end:], "/")}
}

// learnWeak hunts for a secret by itself only if it may stand by itself: as an argument, or as the value of an option or a variable.
func (r *Redactor) learnWeak(text string, at span, isFilled bool) {
	secret := text[at[0]:at[1]]
	before := unquote.Replace(text[skipBack(text, at[0], func(c byte) bool { return c > ' ' }):at[0]])
	isArgument := before == "" || before[0] == '-'
	isNew := r.learnPlace(text, at)
	switch {
	case isNew && isFilled:
		r.weak[secret] = true
	case len(secret) >= minHuntedLength:
		if isArgument || strings.HasSuffix(before, "=") || isNew && r.hasLearnt {
			r.weak[secret] = true
		}
	case isArgument:
		// An option's value may start anywhere in its word.
		for cut := range len(before) + 1 {
			r.arguments[before[cut:]+secret] = len(secret)
		}
	}
}

func (r *Redactor) learnPlace(text string, at span) (isNew bool) {
	// In -qNsecret the letters start before the secret, and in a!b after its start.
	start := skipBack(text, at[1], isInWord)
	letters, where := text[start:at[1]], placeOf(text, start, at[1])
	if r.places[letters] == nil {
		r.places[letters] = map[place]int{}
	}
	_, isKnown := r.places[letters][where]
	r.places[letters][where] = at[1] - at[0]
	return !isKnown
}

// inPlaces gives the weak secrets in copies of their words.
func (r *Redactor) inPlaces(text string) (spans []span) {
	for at := 0; at < len(text) && len(r.places) > 0; at++ {
		end := skip(text, at, isInWord)
		if known := r.places[text[at:end]]; known != nil && end > at {
			where := placeOf(text, at, end)
			if size := known[where]; size > 0 && size <= end && where.lead != "" {
				spans = append(spans, span{end - size, end})
			}
		}
		at = end
	}
	return spans
}
