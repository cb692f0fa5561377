package agentspec_test

import (
	"fmt"
	"log"

	"github.com/skillgate-dev/skillgate/engine/agentspec"
)

func ExampleParse() {
	spec, err := agentspec.Parse(`---
name: historian
tools: Read, Bash(git log:*)
maxTurns: 10
---
Answer from the history alone.
`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %q %d %s\n", spec.Name, spec.Tools, spec.MaxTurns, spec.Prompt)
	// Output: historian ["Read" "Bash(git log:*)"] 10 Answer from the history alone.
}

// The result is what engine.Host takes as its Profiles.
func ExampleLoadDir() {
	profiles, err := agentspec.LoadDir("testdata/agents", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(profiles["reviewer"].Tools, profiles["reviewer"].DisallowedTools)
	// Output: [Read] [Read(.env)]
}
