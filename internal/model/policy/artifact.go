package policy

import (
	"encoding/json"

	"github.com/skillgate-dev/skillgate/internal/base/tables"
	"github.com/skillgate-dev/skillgate/internal/model/policy/pluginglob"
)

// Artifact is the policy's "artifact" section, with its defaults filled in.
// No value in it makes a policy invalid: one of the wrong type is left out, with a warning.
type Artifact struct {
	NoRecycleBin bool `json:"noRecycleBin"`
	RegisterNew  bool `json:"registerNew"`
	// AllowNew holds the globs of both allowNew and scratch.
	AllowNew         pluginglob.Globs `json:"allowNew"`
	GenrePaths       pluginglob.Globs `json:"genrePaths"`
	Specs            []Spec           `json:"specs"`
	RequireReads     []string         `json:"requireReads"`
	ParamGuards      []ParamGuard     `json:"paramGuards"`
	CandidateReasons []string         `json:"candidateReasons"`
	CandidateExempt  []string         `json:"candidateExempt"`
	ClaimGate        *ClaimGate       `json:"claimGate,omitempty"`
	ResourceRouting  ResourceRouting  `json:"resourceRouting"`

	raw json.RawMessage
}

// Spec says what the files at some paths need.
type Spec struct {
	Paths pluginglob.Globs `json:"paths"`
	// NeedsGenre is false for a spec that only lists reads. An empty Genre stands for the built-in list.
	NeedsGenre   bool     `json:"needsGenre"`
	Genre        []string `json:"genre"`
	RequireReads []string `json:"requireReads"`
}

// ParamGuard holds a program's parameter to its ruled values. Tool and Regex are JavaScript regular expressions.
type ParamGuard struct {
	Name    string   `json:"name"`
	Tool    string   `json:"tool"`
	Regex   string   `json:"regex"`
	Allowed []string `json:"allowed"`
	Require bool     `json:"require"`
}

// ClaimGate says which calls need a claim record.
type ClaimGate struct {
	Skill             string   `json:"skill"`
	Write             bool     `json:"write"`
	RegisteredActions bool     `json:"registeredActions"`
	Shells            bool     `json:"shells"`
	Verdicts          []string `json:"verdicts"`
	Ledger            string   `json:"ledger,omitempty"`
}

// ResourceRouting tunes the routing to a skill's own files. Without TopN, the router's setting holds.
type ResourceRouting struct {
	Enabled          bool    `json:"enabled"`
	MinScore         float64 `json:"minScore"`
	MinMargin        float64 `json:"minMargin"`
	ResourceMinScore float64 `json:"resourceMinScore"`
	ArtifactMinScore float64 `json:"artifactMinScore"`
	TopN             *int    `json:"topN,omitempty"`
}

// UnmarshalJSON keeps the section for normaliseArtifact, which can report on it.
func (a *Artifact) UnmarshalJSON(data []byte) error { return a.raw.UnmarshalJSON(data) }

func (p *Policy) normaliseArtifact(r *reader) {
	if p.Artifact == nil {
		return
	}
	section, isObject := readLoose(r, "/artifact", p.Artifact.raw)
	if !isObject {
		p.Artifact = nil
		return
	}
	p.Artifact = &Artifact{
		NoRecycleBin:     looseField(section, "noRecycleBin", true),
		RegisterNew:      looseField(section, "registerNew", true),
		AllowNew:         pluginglob.Compile(append(section.texts("allowNew"), section.texts("scratch")...)),
		GenrePaths:       pluginglob.Compile(section.texts("genrePaths")),
		Specs:            readSpecs(section),
		RequireReads:     section.texts("requireReads"),
		ParamGuards:      readParamGuards(section),
		CandidateReasons: section.texts("candidateReasons", "covered_by", "not_installed", "user_waiver", "irrelevant"),
		CandidateExempt:  section.texts("candidateExempt"),
		ClaimGate:        readClaimGate(section),
		ResourceRouting:  readResourceRouting(section),
	}
}

func readSpecs(section looseObject) []Spec {
	specs := []Spec{}
	for _, entry := range section.objects("specs") {
		spec := Spec{Paths: pluginglob.Compile(entry.texts("paths")), Genre: entry.texts("genre"), RequireReads: entry.texts("requireReads")}
		spec.NeedsGenre = entry.fields["genre"] != nil || len(spec.RequireReads) == 0
		specs = append(specs, spec)
	}
	return specs
}

func readParamGuards(section looseObject) []ParamGuard {
	guards := []ParamGuard{}
	for _, entry := range section.objects("paramGuards") {
		guard := ParamGuard{
			Tool: looseField(entry, "tool", ""), Regex: looseField(entry, "regex", ""),
			Allowed: entry.texts("allowed"), Require: looseField(entry, "require", false),
		}
		guard.Name = looseField(entry, "name", guard.Regex)
		if err := guard.check(); err != nil {
			entry.warnf(entry.pointer, "this guard is skipped: %v", err)
			continue
		}
		guards = append(guards, guard)
	}
	return guards
}

func readClaimGate(section looseObject) *ClaimGate {
	gate, isObject := section.object("claimGate")
	if !isObject {
		return nil
	}
	return &ClaimGate{
		Skill: looseField(gate, "skill", "claim-check"), Write: looseField(gate, "write", true),
		RegisteredActions: looseField(gate, "registeredActions", true), Shells: looseField(gate, "shells", false),
		Verdicts: gate.texts("verdicts", "已验", "未验", "撤回"), Ledger: looseField(gate, "ledger", ""),
	}
}

var routerTable = tables.Of[struct{ ResourceRouting ResourceRouting }]("gates/router")

func readResourceRouting(section looseObject) ResourceRouting {
	routing, _ := section.object("resourceRouting")
	usual := routerTable().ResourceRouting
	return ResourceRouting{
		Enabled:          looseField(routing, "enabled", usual.Enabled),
		MinScore:         looseField(routing, "minScore", usual.MinScore),
		MinMargin:        looseField(routing, "minMargin", usual.MinMargin),
		ResourceMinScore: looseField(routing, "resourceMinScore", usual.ResourceMinScore),
		ArtifactMinScore: looseField(routing, "artifactMinScore", usual.ArtifactMinScore),
		TopN:             looseField(routing, "topN", usual.TopN),
	}
}
