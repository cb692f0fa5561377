package recipes

import (
	"maps"
	"slices"
	"strings"
)

// readRunAll reads a call of npm-run-all, or of its short forms run-s and run-p. Their operands are patterns for the scripts of package.json.
func readRunAll(call Call) (plan Plan, found bool) {
	dir, text, found := readNearest(call.Dir, "package.json")
	if !found {
		return nil, false
	}
	scripts := slices.Sorted(maps.Keys(readManifest(dir, text).Scripts))
	isParallel := call.Program == "run-p"
	carriesOn, groupStart := false, 0
	for _, word := range call.Args {
		if word == "--" {
			break
		}
		if strings.HasPrefix(word, "-") {
			carriesOn = carriesOn || isOption(word, "c", "--continue-on-error") || isOption(word, "r", "--race")
			startsParallel := isOption(word, "p", "--parallel")
			if call.Program == "npm-run-all" && (startsParallel || isOption(word, "s", "--sequential", "--serial")) {
				isParallel, groupStart = startsParallel, len(plan)
			}
			continue
		}
		pattern, extra, _ := strings.Cut(word, " ")
		names := fitting(pattern, scripts)
		for _, name := range names {
			// The scripts that one pattern picks run in the file's order, which is not kept here. So none guards another.
			isBeside := (isParallel && len(plan) > groupStart) || name != names[0]
			plan = append(plan, Step{Line: line("npm", "run", name) + " " + extra, Dir: dir, Beside: isBeside})
		}
	}
	for i := range plan {
		plan[i].MayFail = carriesOn
	}
	return plan, plan != nil
}

// isOption finds one by a long name, or by its letter in a cluster.
func isOption(word, letter string, long ...string) bool {
	return slices.Contains(long, word) || (!strings.HasPrefix(word, "--") && strings.Contains(word, letter))
}
