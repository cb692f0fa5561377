package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/shell"
)

// A rule with `each` is a template. It stays in the policy, with its own glob in place of {}, to find the calls and changes that
// touch a place. For each such place, a decision gets a copy of the policy with one more rule.

const (
	placeMark = "{}"
	nameMark  = "{name}"
)

// MaxPlaces bounds the rules that one template makes for a decision.
const MaxPlaces = 100

// template is a rule with `each`, as it was written.
type template struct {
	position int
	written  []byte
	each     string
	fits     *regexp.Regexp
	// folder holds the places, where they differ only in their names. Then names finds a name in a word of a command.
	folder string
	names  []*regexp.Regexp
}

func (r *Rule) isTemplate() bool { return r.Each != "" && r.Place == "" }

// addTemplate checks a rule with a sample place, indexes what all its places share, and widens its `when`.
func (x *RuleIndex) addTemplate(at place, rule *Rule, position int) template {
	t := template{position: position, each: at.treeGlobs(at.at("each").pointer, []string{rule.Each})[0]}
	t.written, _ = json.Marshal(rule) // The policy's own types always encode.
	if at.problems.HasError() {
		return t
	}
	compiled, _ := CompilePathGlob(t.each, "") // treeGlobs has read it.
	t.fits = regexp.MustCompile(compiled.Regexp)
	if !compiled.Deep {
		t.folder = compiled.Folder
	}
	rule.looksInside = slices.ContainsFunc(rule.Require, func(q Requirement) bool { return q.In == placeMark })
	rule.substitute(func(syntax Syntax, text string) string {
		rule.looksInside = rule.looksInside || strings.Contains(text, placeMark+"/")
		return t.noteNames(at, syntax, text)
	})
	sample := t.instance("sample")
	newRuleIndex().add(at, &sample, position)
	if at.problems.HasError() {
		return t
	}
	for i, q := range rule.Require {
		if shared := sample.Require[i].shared; shared != nil {
			x.addProofs(at, shared)
		}
		for _, events := range []*When{q.After, q.NotAfter} {
			if encoded, _ := json.Marshal(events); events != nil && !hasMark(string(encoded)) {
				x.watchEvents(at, events)
			}
		}
	}
	for _, kind := range whenKinds {
		*kind.entries(&rule.When) = widened(kind.syntax, *kind.entries(&rule.When), t.each)
	}
	return t
}

func hasMark(text string) bool {
	return strings.Contains(text, placeMark) || strings.Contains(text, nameMark)
}

// sharedPart gives the checks of a requirement that name no place; nil if there are none.
// A run of one could not tell which places it is for, so it is bound to the files of them all.
func (t *template) sharedPart(q Requirement) *Requirement {
	q.Passed = slices.DeleteFunc(slices.Clone(q.Passed), hasMark)
	if len(q.Passed) == 0 || hasMark(q.In) {
		return nil
	}
	q.Unchanged, q.Except = widened(TreeGlobs, q.Unchanged, t.each), widened(TreeGlobs, q.Except, t.each)
	return &q
}

// fresh gives the rule as it was written.
func (t *template) fresh() (rule Rule) {
	_ = json.Unmarshal(t.written, &rule) // It was encoded from a rule.
	return rule
}

func (t *template) noteNames(at place, syntax Syntax, text string) string {
	if syntax != Checks && syntax != CommandPatterns {
		return text
	}
	for word := range strings.FieldsSeq(text) {
		before, after, hasName := strings.Cut(strings.Trim(word, `'"`), nameMark)
		switch {
		case !hasName || strings.Contains(word, placeMark):
		case t.folder == "":
			at.errorf(at.at("each").pointer, "a command with %s needs a glob whose wildcards are all in its last part, such as crates/*", nameMark)
		default:
			before = before[strings.LastIndex(before, "=")+1:]
			t.names = append(t.names, regexp.MustCompile("(?:^|=)"+regexp.QuoteMeta(before)+"([^=]+)"+regexp.QuoteMeta(after)+"$"))
		}
	}
	return text
}

// widened makes entries fit every place.
func widened(syntax Syntax, entries []string, each string) (all []string) {
	for _, text := range entries {
		switch words := strings.Fields(text); {
		case syntax == NameGlobs:
			text = strings.NewReplacer(placeMark, "**", nameMark, "*").Replace(text)
		case syntax != CommandPatterns:
			text = strings.NewReplacer(placeMark, each, nameMark, "*").Replace(text)
		case slices.IndexFunc(words, hasMark) > 0:
			text = strings.Join(words[:slices.IndexFunc(words, hasMark)], " ")
		}
		all = append(all, text)
	}
	return all
}

func escapeGlob(text string) string {
	escaped := globSpecials.ReplaceAllString(text, `\$0`)
	if strings.HasPrefix(text, "!") || strings.HasPrefix(text, "~") {
		return `\` + escaped
	}
	return escaped
}

// escaped gives a place's path or name as it must be written in a kind of text.
func escaped(syntax Syntax, text string) string {
	switch syntax {
	case PathGlobs, TreeGlobs, NameGlobs:
		return escapeGlob(text)
	case Expression:
		return regexp.QuoteMeta(text)
	case Checks, CommandPatterns:
		return shell.QuoteWord(text)
	}
	return text
}

// quotedMarks are those that the author of a command has put in quotes already.
var quotedMarks = regexp.MustCompile(`"([\w./-]*\{(?:name)?\}[\w./-]*)"|'([\w./-]*\{(?:name)?\}[\w./-]*)'`)

func (t *template) instance(at string) Rule {
	rule := t.fresh()
	rule.Place, rule.Template, rule.Examples = at, &t.position, nil
	for i, q := range rule.Require {
		rule.Require[i].shared = t.sharedPart(q)
	}
	rule.substitute(func(syntax Syntax, text string) string {
		if syntax == Checks || syntax == CommandPatterns {
			text = quotedMarks.ReplaceAllString(text, "$1$2")
		}
		return strings.NewReplacer(placeMark, escaped(syntax, at), nameMark, escaped(syntax, path.Base(at))).Replace(text)
	})
	return rule
}

// substitute replaces each text in which a place may stand.
func (r *Rule) substitute(replace func(Syntax, string) string) {
	one := func(syntax Syntax, texts ...*string) {
		for _, text := range texts {
			*text = replace(syntax, *text)
		}
	}
	all := func(syntax Syntax, lists ...textList) {
		for _, list := range lists {
			for i := range list {
				one(syntax, &list[i])
			}
		}
	}
	whens := []*When{&r.When}
	one(Plain, &r.Reason, &r.Fix)
	r.eachGroup(func(_ string, c *Conditions) {
		all(CommandPatterns, c.Command)
		all(PathGlobs, c.In, c.Path, c.Changed)
		all(NameGlobs, c.Branch, c.Agent)
		one(Expression, &c.Matches, &c.Adds, &c.Removes, &c.Message)
		for name, pattern := range c.Input {
			c.Input[name] = replace(Expression, pattern)
		}
	})
	for i := range r.Require {
		q := &r.Require[i]
		all(Checks, q.Passed)
		all(TreeGlobs, q.Unchanged, q.Except, q.Changed)
		one(Plain, &q.In, &q.Read, &q.Skill, &q.OutputIncludes)
		whens = append(whens, q.After, q.NotAfter)
	}
	for _, when := range slices.DeleteFunc(whens, func(when *When) bool { return when == nil }) {
		for _, kind := range whenKinds {
			all(kind.syntax, *kind.entries(when))
		}
	}
}

// Touched is what a decision shows of the project's places. Its paths are relative to a checkout.
type Touched struct {
	// ByCall holds, by a call's Seq, the folder and the paths that it names. Words are its arguments.
	ByCall, Words map[int][]string
	// Others are files and places that no one call names.
	Others []string
}

// Instance is a rule that a template makes.
type Instance struct {
	Template int
	Place    string
	// Calls are those that name the place, by Seq.
	Calls []int
}

// HasTemplates reports whether some rule has `each`.
func (p *Policy) HasTemplates() bool { return len(p.templates) > 0 }

// Instances gives those that a decision needs. For one template it stops just past MaxPlaces.
func (p *Policy) Instances(touched Touched) (all []Instance) {
	for i := range p.templates {
		t := &p.templates[i]
		calls := map[string][]int{}
		for _, seq := range slices.Sorted(maps.Keys(touched.ByCall)) {
			for _, at := range Places(t.fits, slices.Concat(touched.ByCall[seq], t.named(touched.Words[seq]))) {
				calls[at] = append(calls[at], seq)
			}
		}
		for _, at := range Places(t.fits, touched.Others) {
			calls[at] = append([]int{}, calls[at]...)
		}
		for _, at := range slices.Sorted(maps.Keys(calls))[:min(len(calls), MaxPlaces+1)] {
			all = append(all, Instance{t.position, at, calls[at]})
		}
	}
	return all
}

func (t *template) named(words []string) (places []string) {
	for _, name := range t.names {
		for _, word := range words {
			if match := name.FindStringSubmatch(word); match != nil {
				places = append(places, path.Join(t.folder, match[1]))
			}
		}
	}
	return places
}

// Places gives, sorted, those among some paths and their folders that fit a glob.
func Places(fits *regexp.Regexp, paths []string) []string {
	seen := map[string]bool{}
	for _, at := range paths {
		for ; at != "." && at != "/" && at != ""; at = path.Dir(at) {
			if _, known := seen[at]; known {
				break
			}
			seen[at] = fits.MatchString(at)
		}
	}
	maps.DeleteFunc(seen, func(_ string, fits bool) bool { return !fits })
	return slices.Sorted(maps.Keys(seen))
}

// With gives a copy of the policy that has further rules.
func (p *Policy) With(instances []Instance) (*Policy, error) {
	wider := *p
	wider.Rules, wider.Index.RuleIndex = slices.Clip(p.Rules), p.Index.clone()
	for _, instance := range instances {
		t := p.templates[slices.IndexFunc(p.templates, func(t template) bool { return t.position == instance.Template })]
		r := &reader{home: p.home}
		rule := t.instance(instance.Place)
		rule.Calls = instance.Calls
		wider.Index.add(place{reader: r}, &rule, len(wider.Rules))
		if r.problems.HasError() {
			return nil, fmt.Errorf("the rule %s cannot be made for %q: %s", rule.ID, instance.Place, r.problems[0].Message)
		}
		wider.Rules = append(wider.Rules, rule)
	}
	return &wider, nil
}
