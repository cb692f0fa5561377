package shell

import (
	"reflect"
	"strings"
)

// The walk adds up the memory that its result will take in the whole decision: here, as Rego's input, and as a row of the ledger.
// It pays before it builds, so a command is refused before the cost. The costs are in bytes; BenchmarkPeak in e2e/growth checks them.
const (
	maxCost = 320 << 20
	// A script is read no further past these, which leaves room for the rest of the line.
	scriptCost  = maxCost - maxCost/8
	scriptCalls = MaxCalls - MaxCalls/20

	// wordCost is that of a word while it is worked on, and lineCost that of a line of a patch.
	wordCost = 600
	lineCost = 300
	// entryCost is that of a value of the input or an entry of a map, and byteCost that of each byte of its JSON.
	entryCost = 150
	byteCost  = 10
)

// spend reports whether the walk may go on.
func (w *walker) spend(cost int) bool {
	w.spent += cost
	if w.spent > maxCost {
		w.refuse("it has too many words or too much text, with its variables and scripts filled in; send it as several smaller commands")
	}
	return w.err == nil
}

// spendOnWords pays for words that an expansion makes. Text that is put together leaves several copies behind.
func (w *walker) spendOnWords(words ...word) bool {
	const copies = 5
	for _, each := range words {
		w.spent += wordCost + copies*len(each.text)
	}
	return w.spend(0)
}

// spendOnCall pays for reading words as a call's. Each letter of a word such as -rf may be an option.
func (w *walker) spendOnCall(words []word) bool {
	for _, each := range words {
		w.spent += wordCost + len(each.text)
		if strings.HasPrefix(each.text, "-") {
			for i := 1; i < len(each.text) && isAlphanumeric(each.text[i]); i++ {
				w.spent += wordCost
			}
		}
	}
	return w.spend(0)
}

// spendOnInput pays for a part of Rego's input.
func (w *walker) spendOnInput(part any) bool { return w.spend(inputCost(reflect.ValueOf(part))) }

// spendOnFile pays for a file of the input, which also has its path with links resolved, both from the checkout, and the checkout.
// Each rule that it matches adds to that in Rego.
func (w *walker) spendOnFile(file *File) {
	const otherPaths, matchCost = 4, 2000
	w.spend(matchCost + otherPaths*entryCost + 2*textCost(file.Path))
	w.spendOnInput(file)
}

func inputCost(value reflect.Value) (cost int) {
	switch value.Kind() {
	case reflect.Invalid:
		return 0
	case reflect.Pointer:
		return inputCost(value.Elem())
	case reflect.String:
		cost = textCost(value.String())
	case reflect.Slice:
		for i := 0; i < value.Len() && cost <= maxCost; i++ {
			cost += inputCost(value.Index(i))
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanInterface() && !field.IsZero() {
				cost += inputCost(field)
			}
		}
	default:
	}
	return entryCost + cost
}

// textCost counts the characters that JSON writes as \u003c, or may, at that length.
func textCost(text string) int {
	size := len(text)
	for _, c := range text {
		if c == '<' || c == '>' || c == '&' || c == '\uFFFD' || (c < ' ' && c != '\n' && c != '\t' && c != '\r') {
			size += len(`u003c`)
		}
	}
	return size * byteCost
}
