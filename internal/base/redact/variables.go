package redact

import (
	"regexp"
	"strings"
	"sync"
)

// maxExpanded bounds a text whose variables are filled in, both before and by how much it grows.
const maxExpanded = 64 << 10

var (
	assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(\w+)=` + value) })
	variable   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\w+|\$\{\w+\}`) })
)

// expanded fills in the variables that a text sets, since in `P=x; login -p $P` only the use shows that x is a secret.
// It gives "" if there are none.
func expanded(text string) string {
	if len(text) > maxExpanded || !strings.Contains(text, "$") || !strings.Contains(text, "=") {
		return ""
	}
	values, added := map[string]string{}, 0
	for _, match := range assignment().FindAllStringSubmatch(text, -1) {
		values[match[1]] = strings.Join(match[2:], "")
	}
	filled := variable().ReplaceAllStringFunc(text, func(use string) string {
		known := values[strings.Trim(use, "${}")]
		if known == "" || added > maxExpanded {
			return use
		}
		added += len(known)
		return known
	})
	if added == 0 {
		return ""
	}
	return filled
}
