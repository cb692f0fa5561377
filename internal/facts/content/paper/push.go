package paper

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

const pushSyntax = `--all,--branches --mirror --tags --follow-tags --delete,-d --dry-run,-n --repo= --push-option,-o= --receive-pack,--exec= --recurse-submodules=
	--force,-f --force-with-lease? --force-if-includes --set-upstream,-u --prune --porcelain --progress --atomic --verify --signed? --thin --ipv4,-4 --ipv6,-6`

// update is a ref that a push sets.
type update struct {
	// source is its name here, for messages, and destination the full name there; "" if that is not known.
	source, destination string
	commit              *commit
	// spelled is the destination by the words alone, where the source is not known.
	spelled string
}

// push follows git-push(1) to the refs that a call sets.
type push struct {
	*world
	arguments
	config git.Config
	remote string
	// known holds the commits of the remote's refs, by their names there, as they were last seen.
	known map[string]string
}

func (w *world) newPush(call *shell.GitCall) *push {
	p := &push{world: w, arguments: readArguments(pushSyntax, call.Arguments), config: w.config.With(settingsIn(w.Trigger.Env)...).With(call.Settings...)}
	p.remote = cmp.Or(p.options["--repo"], p.ofBranch(w.branch, "pushRemote"), p.config.Get("remote.pushDefault"), p.ofBranch(w.branch, "remote"), "origin")
	if len(p.operands) > 0 {
		p.remote, p.operands = p.operands[0].Text, p.operands[1:]
	}
	p.readKnown()
	return p
}

// settingsIn gives those that a call's GIT_CONFIG_KEY_n and GIT_CONFIG_VALUE_n make.
func settingsIn(environment []string) (settings []string) {
	values := map[string]string{}
	for _, assignment := range environment {
		name, value, _ := strings.Cut(assignment, "=")
		values[name] = value
	}
	count, _ := strconv.Atoi(values["GIT_CONFIG_COUNT"]) // Without a number there are none.
	for i := range min(count, len(values)) {
		n := strconv.Itoa(i)
		settings = append(settings, values["GIT_CONFIG_KEY_"+n]+"="+values["GIT_CONFIG_VALUE_"+n])
	}
	return settings
}

func (p *push) ofBranch(branch, key string) string {
	return p.config.Get("branch." + strings.TrimPrefix(branch, branches) + "." + key)
}

func (p *push) readKnown() {
	p.known = map[string]string{}
	for _, refspec := range p.config.All("remote." + p.remote + ".fetch") {
		there, here, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		// A mirror fetches into the very branches that it pushes, which so say nothing of the remote.
		if !strings.HasPrefix(here, remotes) {
			continue
		}
		for name, tracking := range p.refs {
			if mapped, fits := mapName(name, here, there); fits && tracking.real() != "" {
				p.known[mapped] = tracking.real()
			}
		}
	}
}

// mapName takes a name from one side of a refspec to the other.
func mapName(name, from, to string) (string, bool) {
	before, after, isPattern := strings.Cut(from, "*")
	if !isPattern {
		return to, name == from
	}
	middle, starts := strings.CutPrefix(name, before)
	middle, ends := strings.CutSuffix(middle, after)
	return strings.Replace(to, "*", middle, 1), starts && ends
}

func (p *push) updates(ctx context.Context) (all []update) {
	if p.has("--delete", "--dry-run", "--help") {
		return nil
	}
	refspecs := p.refspecs()
	if refspecs == nil {
		return []update{{source: "HEAD", destination: p.defaultDestination(), commit: p.head}}
	}
	for _, refspec := range refspecs {
		all = append(all, p.expand(ctx, refspec)...)
	}
	for _, refspec := range refspecs {
		if negative, is := strings.CutPrefix(refspec.Text, "^"); is {
			all = slices.DeleteFunc(all, func(u update) bool { _, fits := mapName(u.destination, negative, ""); return fits })
		}
	}
	return all
}

// refspecs gives nil where the push is of the current branch.
func (p *push) refspecs() (all []shell.Word) {
	add := func(texts ...string) {
		for _, text := range texts {
			all = append(all, shell.Word{Text: text})
		}
	}
	for i := 0; i < len(p.operands); i++ {
		word := p.operands[i]
		if word.Text == "tag" && i+1 < len(p.operands) {
			i++
			word = shell.Word{Text: tags + p.operands[i].Text, Dynamic: p.operands[i].Dynamic}
		}
		all = append(all, word)
	}
	switch {
	case p.has("--mirror") || (all == nil && p.config.Bool("remote."+p.remote+".mirror")):
		add("refs/*:refs/*")
	case p.has("--all"):
		add(branches + "*:" + branches + "*")
	}
	if p.has("--tags") {
		add(tags + "*:" + tags + "*")
	}
	if all == nil {
		add(p.config.All("remote." + p.remote + ".push")...)
	}
	if all == nil && p.config.Get("push.default") == "matching" {
		add(":")
	}
	return all
}

func (p *push) defaultDestination() string {
	if upstream := p.upstream(p.branch); upstream != "" {
		return upstream
	}
	return p.branch
}

// upstream is where push.default sends a branch, if that is not to its own name.
func (p *push) upstream(branch string) string {
	if mode := p.config.Get("push.default"); mode != "upstream" && mode != "tracking" {
		return ""
	}
	return p.ofBranch(branch, "merge")
}

// currentBranch matches the ways in which a line asks git for the name.
var currentBranch = regexp.MustCompile("^(?:\\$\\(|`)git (?:branch --show-current|rev-parse --abbrev-ref HEAD|symbolic-ref (?:-q )?--short HEAD)[)`]$")

func (p *push) expand(ctx context.Context, refspec shell.Word) (all []update) {
	text := strings.TrimPrefix(refspec.Text, "+")
	source, destination, _ := strings.Cut(text, ":")
	switch {
	case text == ":":
		// Which branches the remote has is only known as of the last fetch.
		return slices.DeleteFunc(p.matching(branches+"*", branches+"*"), func(u update) bool { return p.known[u.destination] == "" && len(p.known) > 0 })
	case source == "" || strings.HasPrefix(source, "^"):
		return nil
	case strings.Contains(source, "*") && !refspec.Dynamic:
		return p.matching(source, cmp.Or(destination, source))
	case currentBranch.MatchString(source):
		source = "HEAD"
	}
	u := update{source: source, commit: p.resolve(ctx, source)}
	switch {
	case u.commit == nil:
		return []update{{source: "HEAD", commit: p.head, spelled: cmp.Or(p.ofUnborn(source, destination), spelledDestination(refspec))}}
	case !strings.ContainsAny(destination, "$`"):
		u.destination = p.destinationOf(source, destination)
	}
	return []update{u}
}

// ofUnborn gives the destination of a HEAD that has no commit yet.
func (p *push) ofUnborn(source, destination string) string {
	if source == "HEAD" && destination == "" {
		return p.branch
	}
	return ""
}

func (p *push) matching(from, to string) (all []update) {
	for _, name := range slices.Sorted(maps.Keys(p.refs)) {
		if destination, fits := mapName(name, from, to); fits && p.refs[name].commit != nil {
			all = append(all, update{strings.TrimPrefix(strings.TrimPrefix(name, branches), tags), destination, p.refs[name].commit, ""})
		}
	}
	return all
}

func (p *push) destinationOf(source, given string) string {
	isHead := source == "HEAD" || source == "@"
	full := p.fullName(source)
	if isHead {
		full = p.branch
	}
	switch {
	case strings.HasPrefix(given, "refs/"):
		return given
	case given != "" && p.known["refs/"+given] != "":
		return "refs/" + given
	case given != "" && strings.HasPrefix(full, tags) && p.known[branches+given] == "":
		return tags + given
	case given != "":
		return branches + given
	case isHead:
		return full
	}
	for _, refspec := range p.config.All("remote." + p.remote + ".push") {
		from, to, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		if mapped, fits := mapName(full, from, to); fits && to != "" {
			return mapped
		}
	}
	return cmp.Or(p.upstream(full), full)
}

// followed gives the annotated tags that go along with some updates: those of the commits that they bring.
func (p *push) followed(ctx context.Context, updates []update) (all []update, err error) {
	if !p.has("--follow-tags") && (!p.config.Bool("push.followTags") || p.has("--no-follow-tags")) {
		return nil, nil
	}
	fresh, _, err := p.beyond(ctx, updates...)
	onPaper := map[*commit]bool{}
	for _, u := range updates {
		for c := u.commit; c != nil && c.onPaper; c = c.parent {
			onPaper[c] = true
		}
	}
	for _, u := range p.matching(tags+"*", tags+"*") {
		if p.refs[u.destination].annotated && (onPaper[u.commit] || (!u.commit.onPaper && fresh[u.commit.Base])) {
			all = append(all, u)
		}
	}
	return all, err
}

func (p *push) beyond(ctx context.Context, updates ...update) (fresh map[string]bool, boundary []string, err error) {
	var tips []string
	for _, u := range updates {
		if id := u.commit.real(); id != "" {
			tips = append(tips, id)
		}
	}
	if tips == nil {
		return nil, nil, nil
	}
	return p.view.Beyond(ctx, tips, slices.Collect(maps.Values(p.known)))
}

// targets gives what the updates send, each with the commits of the remote's that its change is measured against.
func (p *push) targets(ctx context.Context, updates []update) (all []target, err error) {
	isNew := func(u update) bool { return u.destination != "" && p.known[u.destination] == "" && len(p.known) > 0 }
	// One question settles all the refs, such as old tags, that bring no commit.
	fresh, _, err := p.beyond(ctx, slices.DeleteFunc(slices.Clone(updates), func(u update) bool { return !isNew(u) })...)
	if err != nil {
		return nil, err
	}
	for _, u := range updates {
		t := target{name: u.source, commit: u.commit, isHead: u.commit.is(p.head)}
		var bases []string
		switch id := u.commit.real(); {
		case p.known[u.destination] != "":
			bases = []string{p.known[u.destination]}
		case isNew(u) && id != "" && !fresh[id]:
			bases = []string{id}
		case isNew(u):
			_, bases, err = p.beyond(ctx, u)
			// A history of its own, such as that of pages or notes, is measured against no files.
			if bases == nil {
				bases = []string{""}
			}
		}
		if err != nil {
			return nil, err
		}
		for _, base := range bases {
			t.bases = append(t.bases, realCommit(base))
		}
		all = append(all, t)
	}
	return all, nil
}
