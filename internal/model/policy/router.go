package policy

import (
	"fmt"
	"io/fs"
	"regexp"
)

// Router is the policy's "router" section. It names no model: only the user's variables can.
type Router struct {
	TopK          *int             `json:"topK,omitempty"`
	MinScore      *float64         `json:"minScore,omitempty"`
	SuppressAfter *int             `json:"suppressAfter,omitempty"`
	IncludeLoaded *bool            `json:"includeLoaded,omitempty"`
	Routes        map[string]Route `json:"routes,omitempty"`
}

// Route shortlists a skill whenever a line of the prompt matches. Under a built-in route's name, it changes that one.
type Route struct {
	Skill    string   `json:"skill,omitempty"`
	Patterns []string `json:"patterns,omitempty"`
	Unless   []string `json:"unless,omitzero"`
	// Read lists files in the skill's folder to read first.
	Read    []string `json:"read,omitzero"`
	Enabled *bool    `json:"enabled,omitempty"`
}

const builtInRoute = "writing"

func (p *Policy) normaliseRouter(r *reader) {
	if p.Router == nil {
		return
	}
	for name, route := range p.Router.Routes {
		pointer := "/router/routes/" + name
		if name != builtInRoute && route.Enabled == nil && (route.Skill == "" || len(route.Patterns) == 0) {
			r.errorf(pointer, "a route needs a skill and patterns")
		}
		for key, patterns := range map[string][]string{"patterns": route.Patterns, "unless": route.Unless} {
			for i, pattern := range patterns {
				if _, err := regexp.Compile(pattern); err != nil {
					r.errorf(fmt.Sprintf("%s/%s/%d", pointer, key, i), "not an RE2 regular expression: %v", err)
				}
			}
		}
		for i, file := range route.Read {
			if !fs.ValidPath(file) {
				r.errorf(fmt.Sprintf("%s/read/%d", pointer, i), "must be a path inside the skill's folder, such as references/style.md")
			}
		}
	}
}
