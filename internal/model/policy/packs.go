package policy

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

//go:embed packs/*.json
var packFiles embed.FS

// Pack is a set of ordinary rules that ships inside skillgate.
type Pack struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Rules are as a policy would have them, with the pack's name before each id.
	Rules []json.RawMessage `json:"rules,omitempty"`
}

func packNames() (names []string) {
	entries, _ := fs.ReadDir(packFiles, "packs") // The folder is embedded.
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".json"))
	}
	return names
}

// Packs gives them all.
func Packs() (all []Pack, err error) {
	for _, name := range packNames() {
		pack, _, err := ReadPack(name)
		if err != nil {
			return nil, err
		}
		all = append(all, pack)
	}
	return all, nil
}

// ReadPack gives a pack, and its text with the comments.
func ReadPack(name string) (pack Pack, text []byte, err error) {
	text, err = packFiles.ReadFile("packs/" + name + ".json")
	if err != nil {
		return pack, nil, fmt.Errorf("there is no pack %q; the packs are %s", name, listed(packNames(), "and"))
	}
	standard, err := hujson.Standardize(slices.Clone(text))
	if err != nil {
		return pack, nil, err
	}
	return pack, text, json.Unmarshal(standard, &pack)
}

// Parsed gives the pack's rules.
func (p Pack) Parsed() []Rule {
	rules := make([]Rule, len(p.Rules))
	for i, written := range p.Rules {
		rules[i] = Rule{Pack: p.Name, ofPack: written}
		_ = json.Unmarshal(written, &rules[i]) // A test holds the packs to the schema.
	}
	return rules
}

// addPacks puts the rules of the packs in use after the policy's own.
func (p *Policy) addPacks(r *reader) (used []Pack) {
	skipped := map[string]bool{}
	for i, name := range p.Use {
		pack, _, err := ReadPack(name)
		if err != nil && r.version == firstVersion {
			r.warnf("/use", "this entry is ignored: %v", err)
		} else if err != nil {
			r.errorf("/use", "%v", err)
		}
		if err != nil || slices.Index(p.Use, name) != i {
			continue
		}
		before := len(p.Rules)
		for _, rule := range pack.Parsed() {
			rule.Examples = nil
			skips := slices.DeleteFunc(slices.Clone(p.Skip), func(skip string) bool { return !rule.isNamed(skip) })
			for _, skip := range skips {
				skipped[skip] = true
			}
			if len(skips) == 0 {
				p.Rules = append(p.Rules, rule)
			}
		}
		if len(p.Rules) > before {
			used = append(used, Pack{Name: name, Summary: pack.Summary})
		}
	}
	for _, skip := range p.Skip {
		if !skipped[skip] {
			r.warnf("/skip", "%q is no rule of a pack in use; `skillgate packs` lists their ids", skip)
		}
	}
	p.Use = slices.DeleteFunc(p.Use, func(name string) bool { return !slices.Contains(packNames(), name) })
	return used
}

// isNamed takes a pack's rule by its finding's id, its own, or the part after the pack's name.
func (r *Rule) isNamed(name string) bool {
	return slices.Contains([]string{"rule." + name, name, "rule." + r.Pack + "." + name}, "rule."+r.ID)
}

// Pointer gives the JSON Pointer of the rule at a position. A pack's rule has that of `use`.
func (p *Policy) Pointer(position int) string {
	if p.Rules[position].Pack != "" {
		return "/use"
	}
	return fmt.Sprintf("/rules/%d", position)
}

// OwnRules gives the rules that are not a pack's.
func (p *Policy) OwnRules() []Rule {
	first := slices.IndexFunc(p.Rules, func(rule Rule) bool { return rule.Pack != "" })
	if first < 0 {
		return p.Rules
	}
	return p.Rules[:first]
}
