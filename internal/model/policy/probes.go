package policy

import (
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/probe"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Probes hold for every call that one of the policy's rules may be about.
func (p *Policy) Probes() (probes []probe.Probe) {
	for _, kind := range whenKinds {
		if kind.probes != nil {
			probes = append(probes, kind.probes(&p.Index.RuleIndex)...)
		}
	}
	for _, kind := range requireKinds {
		if kind.probes != nil {
			probes = append(probes, kind.probes(&p.Index.RuleIndex)...)
		}
	}
	return probes
}

var everyCall = probe.List{"shell.calls.*", "shell.wrappers.*", "followed.calls.*"}

func present(paths ...string) probe.Probe { return probe.Probe{At: paths} }

func oneOf(words []string, paths ...string) probe.Probe {
	return probe.Probe{At: paths, Is: probe.Words{List: append([]string{}, words...)}}
}

// commandProbes look for a call that may have a pattern's program and its first sub-command.
func (x *RuleIndex) commandProbes() []probe.Probe {
	if len(x.Commands) == 0 {
		return nil
	}
	var alone, programs, subcommands []string
	for program, watches := range x.Commands {
		for _, watch := range watches {
			if watch.First == nil {
				alone = append(alone, program)
				continue
			}
			programs = append(programs, program)
			subcommands = append(subcommands, watch.First...)
		}
	}
	runs := func(names []string) probe.Probe {
		wraps := probe.Probe{All: []probe.Probe{present("mayWrap"), oneOf(names, "operands.*")}}
		return probe.Probe{Any: []probe.Probe{oneOf(names, "program", "family", "runs", "aliases.*"), wraps}}
	}
	mayHaveSubcommand := probe.Probe{Any: []probe.Probe{present("dynamic"), oneOf(subcommands, "operands.*", "meaning.command.*", "meaning.targets.*")}}
	return []probe.Probe{{At: everyCall, Any: []probe.Probe{
		{At: probe.List{"program"}, Absent: true}, runs(alone), {All: []probe.Probe{runs(programs), mayHaveSubcommand}},
	}}}
}

// firstSubcommands gives the spellings of a pattern's first one; nil if a call need have none of them.
func firstSubcommands(pattern shell.Pattern) []string {
	if len(pattern.Subcommands) == 0 {
		return nil
	}
	first := []string{strings.ToLower(pattern.Subcommands[0])}
	if pattern.Means == nil {
		return first
	}
	if len(pattern.Means.Subcommands) == 0 || strings.HasPrefix(pattern.Means.Subcommands[0], "~") {
		return nil
	}
	return slices.Compact(append(first, strings.ToLower(pattern.Means.Subcommands[0])))
}

func (x *RuleIndex) checkProbes() []probe.Probe {
	if len(x.Checks) == 0 {
		return nil
	}
	return []probe.Probe{{At: everyCall, All: []probe.Probe{present("run.tool")}}}
}

// fileProbes look into a list of the input's file accesses.
func fileProbes(list string, watches []GlobWatch) []probe.Probe {
	switch {
	case len(watches) == 0:
		return nil
	case slices.ContainsFunc(watches, func(watch GlobWatch) bool { return watch.Glob.Up > 0 }):
		return []probe.Probe{present(list, "followed."+list)}
	}
	absolute := slices.DeleteFunc(slices.Clone(watches), func(watch GlobWatch) bool { return !watch.Glob.Absolute })
	relative := slices.DeleteFunc(slices.Clone(watches), func(watch GlobWatch) bool { return watch.Glob.Absolute })
	matches := slices.Concat([]probe.Probe{present("recursive", "dynamic")}, nameProbes(absolute, "path", "real"), nameProbes(relative, "rel", "realRel"))
	return []probe.Probe{{At: probe.List{list + ".*", "followed." + list + ".*"}, Any: matches}}
}

func nameProbes(watches []GlobWatch, paths ...string) []probe.Probe {
	if len(watches) == 0 {
		return nil
	}
	return []probe.Probe{{At: paths, Like: expressionsOf(watches)}}
}

func expressionsOf(watches []GlobWatch) (expressions []string) {
	for _, watch := range watches {
		expressions = append(expressions, watch.Glob.Regexp)
	}
	slices.Sort(expressions)
	return slices.Compact(expressions)
}
