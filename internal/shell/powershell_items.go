package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// bindParameters applies those of a cmdlet's parameters that change which files its paths stand for.
func (w *walker) bindParameters(c *invocation) {
	roles := c.byRole
	if names := roles[roleName]; len(names) > 0 && !c.has(traitLists) {
		folder := append(roles[roleWrite], word{text: "."})[0]
		roles[roleWrite] = []word{{text: folder.text + "/" + names[0].text, dynamic: folder.dynamic || names[0].dynamic}}
	}
	if kinds := roles[roleKind]; len(kinds) > 0 && strings.HasPrefix(strings.ToLower(kinds[0].text), "d") {
		roles[roleMkdir], roles[roleWrite] = roles[roleWrite], nil
	}
	if takes := c.row.rest; len(roles[takes]) == 0 && (takes == roleDelete || takes == roleMove || takes == roleCopy) {
		roles[takes] = pipedItems(c.at.stdin)
	}
	if c.row.rest == roleRead && len(roles[roleRead]) == 0 && c.at.stdin.found != nil {
		roles[roleRead] = pipedItems(c.at.stdin)
	}
	for i, target := range roles[roleDelete] {
		if c.has(traitForce) && strings.HasSuffix(target.text, "*") && len(target.text) > 1 {
			c.traits = append(c.traits, traitRecursive)
		}
		if filter := itemFilter(c); filter != nil && c.has(traitRecursive) && (target.origin == nil || target.origin.found == nil) {
			roles[roleDelete][i] = w.searched([]word{folderOf(target)}, filter, c.in)
		}
	}
}

// folderOf turns dir\* into dir.
func folderOf(target word) word {
	if folder, has := strings.CutSuffix(target.text, "*"); has && (folder == "" || strings.HasSuffix(strings.ReplaceAll(folder, `\`, "/"), "/")) {
		return word{text: folder + ".", dynamic: target.dynamic}
	}
	return target
}

func pipedItems(input stream) (items []word) {
	if input.found != nil {
		return []word{{text: "{}", dynamic: true, origin: &input}}
	}
	if !input.isKnown() {
		return nil
	}
	for line := range strings.Lines(input.text) {
		items = append(items, word{text: strings.TrimSpace(line)})
	}
	return items
}

// plainLoop is a ForEach-Object whose block has no inner one, and so no condition that could spare an item.
var plainLoop = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\s*(?:%|foreach(?:-object)?)\s*\{[^{}]*\}`) })

// bindItem gives $_ its value for the command that comes next in a pipeline.
func (r *powerShellReader) bindItem(input stream) {
	if items := pipedItems(input); len(items) == 1 && plainLoop().MatchString(r.rest()) {
		r.at.set("_", items...)
	} else {
		r.at.forget("_")
	}
}

// itemFilter writes -Filter, -Include and -Exclude as a find expression.
func itemFilter(c *invocation) (filter []string) {
	for _, included := range c.byRole[roleInclude] {
		filter = append(filter, "-o", "-iname", included.text)
	}
	if filter != nil {
		filter = grouped(filter[1:])
	}
	return append(sparing(c.byRole[roleExclude]), filter...)
}

// listItems gives the output of Get-ChildItem or Get-Item to what it is piped into.
func (w *walker) listItems(c *invocation) {
	starts := c.byRole[roleName]
	if len(starts) == 0 {
		starts = []word{{text: "."}}
	}
	filter := itemFilter(c)
	switch isPattern := slices.ContainsFunc(starts, func(start word) bool { return start.glob != "" }); {
	case c.has(traitExact) || isPattern:
		filter = []string{"-maxdepth", "0"}
	case !c.has(traitRecursive):
		filter = append([]string{"-maxdepth", "1"}, filter...)
	}
	for _, flag := range c.Flags {
		if letter, picks := map[string]string{"-file": "f", "-directory": "d"}[strings.ToLower(flag)]; picks {
			filter = append(filter, "-type", letter)
		}
	}
	c.at.stdout.add(*w.searched(starts, filter, c.in).origin)
}
