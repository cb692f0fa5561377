// Package pluginglob reads the globs of the artifact section as the DeepSeek Harness plugin does, so that its policies keep their meaning.
// Unlike in every other glob of a policy, letter case is ignored, and brackets and braces are literal.
package pluginglob

import (
	"fmt"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/policy/glob"
)

// Globs are the artifact section's path patterns.
type Globs struct {
	Written []string `json:"written"`
	// Regexp matches a relative path that any of them does. It is absent when there are none.
	Regexp string `json:"regexp,omitempty"`
}

var globWildcards = strings.NewReplacer(`\*\*/`, "(?:.*/)?", `\*\*`, ".*", `\*`, "[^/]*", `\?`, "[^/]")

// Compile takes any text: nothing is invalid in this dialect.
func Compile(written []string) Globs {
	if len(written) == 0 {
		return Globs{Written: written}
	}
	alternatives := make([]string, len(written))
	for i, pattern := range written {
		pattern = strings.TrimPrefix(strings.ReplaceAll(pattern, `\`, "/"), "./")
		if strings.HasSuffix(pattern, "/") {
			pattern += "**"
		}
		alternatives[i] = globWildcards.Replace(glob.Literal(pattern))
	}
	return Globs{written, fmt.Sprintf("(?is)^(?:%s)$", strings.Join(alternatives, "|"))}
}
