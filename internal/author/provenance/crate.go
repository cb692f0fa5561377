package provenance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/shell"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

const (
	metadataName  = "ro-crate-metadata.json"
	specification = "https://w3id.org/ro/crate/1.1"
	profile       = "https://w3id.org/ro/wfrun/process/0.5"
	// runTerms defines sha256.
	runTerms = "https://w3id.org/ro/terms/workflow-run/context"
)

// CrateOptions are what the receipts cannot tell.
type CrateOptions struct {
	// Author and License are each a name or a URL.
	Author, License string
	// MaxCopyBytes is the size of the largest file that is copied. A larger one is only described.
	MaxCopyBytes int64
	Now          time.Time
}

type reference struct {
	ID string `json:"@id"`
}

// oneOrMore is written without brackets if it has one entry, as RO-Crate recommends.
type oneOrMore[T any] []T

func (list oneOrMore[T]) MarshalJSON() ([]byte, error) {
	if len(list) == 1 {
		return json.Marshal(list[0])
	}
	return json.Marshal([]T(list))
}

type (
	types      = oneOrMore[string]
	references = oneOrMore[reference]
)

// entity is a node of the crate's graph.
type entity struct {
	ID            string `json:"@id"`
	Type          types  `json:"@type"`
	Name          string `json:"name,omitempty"`
	AlternateName string `json:"alternateName,omitempty"`
	Description   string `json:"description,omitempty"`
	Text          string `json:"text,omitempty"`
	Version       string `json:"version,omitempty"`
	Identifier    string `json:"identifier,omitempty"`
	SHA256        string `json:"sha256,omitempty"`
	ContentSize   string `json:"contentSize,omitempty"`
	DatePublished string `json:"datePublished,omitempty"`
	StartTime     string `json:"startTime,omitempty"`
	EndTime       string `json:"endTime,omitempty"`
	ActionStatus  string `json:"actionStatus,omitempty"`

	About      references `json:"about,omitempty"`
	ConformsTo references `json:"conformsTo,omitempty"`
	License    references `json:"license,omitempty"`
	Author     references `json:"author,omitempty"`
	Agent      references `json:"agent,omitempty"`
	Instrument references `json:"instrument,omitempty"`
	Object     references `json:"object,omitempty"`
	Result     references `json:"result,omitempty"`
	IsBasedOn  references `json:"isBasedOn,omitempty"`
	MainEntity references `json:"mainEntity,omitempty"`
	HasPart    references `json:"hasPart,omitempty"`
	Mentions   references `json:"mentions,omitempty"`
}

// crate is a Process Run Crate while it is being built.
type crate struct {
	*Chain
	options CrateOptions
	root    *entity
	graph   []*entity
	byID    map[string]*entity
	byFile  map[Version]*entity
	changed map[Version]bool
	// copies are the paths of the files that go into the crate.
	copies []string
}

func (c *crate) add(node *entity) references {
	if c.byID[node.ID] == nil {
		c.graph, c.byID[node.ID] = append(c.graph, node), node
	}
	return references{{node.ID}}
}

// mention adds what is no file of the crate, so that it can be reached from the root.
func (c *crate) mention(node *entity) {
	if c.byID[node.ID] == nil {
		c.root.Mentions = append(c.root.Mentions, reference{node.ID})
	}
	c.add(node)
}

func newCrate(chain *Chain, options CrateOptions) *crate {
	c := &crate{Chain: chain, options: options, byID: map[string]*entity{}, byFile: map[Version]*entity{}, changed: map[Version]bool{}}
	for _, version := range chain.Changed {
		c.changed[version] = true
	}
	c.root = &entity{
		ID: "./", Type: types{"Dataset"}, Name: "How " + chain.File + " was made", DatePublished: moment(options.Now),
		Description: fmt.Sprintf("The runs that led to %s, with their inputs, outputs, checks and rulings, from skillgate's receipts.", chain.File),
	}
	c.add(&entity{ID: metadataName, Type: types{"CreativeWork"}, ConformsTo: references{{specification}}, About: references{{c.root.ID}}})
	c.add(c.root)
	c.root.ConformsTo = c.add(&entity{ID: profile, Type: types{"CreativeWork"}, Name: "Process Run Crate", Version: path.Base(profile)})
	license := cmp.Or(options.License, "No license is stated")
	c.root.License = c.add(&entity{ID: idOf(license, "#license"), Type: types{"CreativeWork"}, Name: license, Description: license})
	if options.Author != "" {
		c.root.Author = c.add(&entity{ID: idOf(options.Author, "#author"), Type: types{"Person"}, Name: options.Author})
	}
	for _, receipt := range chain.Receipts {
		c.addRun(receipt)
	}
	c.root.MainEntity = references{{c.data(chain.target).ID}}
	return c
}

// idOf takes a URL for its own id.
func idOf(text, local string) string {
	if address, err := url.Parse(text); err == nil && address.Host != "" && strings.HasPrefix(address.Scheme, "http") {
		return address.String()
	}
	return local
}

func (c *crate) addRun(receipt *ledger.Receipt) {
	details := []string{receipt.Action.Command}
	for _, line := range circumstances(receipt) {
		details = append(details, line.label+": "+line.text)
	}
	run := &entity{
		ID: "#run-" + url.PathEscape(receipt.ID) + "-" + policy.KeyOf(receipt.Action.Command)[:8], Type: types{"CreateAction"},
		Name: receipt.Action.Command, Description: strings.Join(details, "\n"), Identifier: receipt.ID, Agent: c.root.Author,
		StartTime: moment(receipt.Started), EndTime: moment(receipt.Ended), ActionStatus: completed,
	}
	c.mention(run)
	for _, file := range receipt.Sources {
		node := c.data(c.version(file))
		node.Version = cmp.Or(versionOf(file), node.Version)
		if file.Role == "script" && run.Instrument == nil && node.Type[0] == "File" && strings.Contains(receipt.Action.Command, path.Base(file.Path)) {
			node.Type, node.Version = types{"File", "SoftwareSourceCode"}, cmp.Or(node.Version, receipt.Commit)
			run.Instrument = references{{node.ID}}
		} else {
			run.Object = append(run.Object, reference{node.ID})
		}
	}
	if run.Instrument == nil {
		run.Instrument = c.program(receipt.Action.Command)
	}
	for _, file := range receipt.Artifacts {
		run.Result = append(run.Result, reference{c.data(c.version(file)).ID})
	}
	c.addConditions(run, receipt)
}

const completed = "http://schema.org/CompletedActionStatus"

func (c *crate) addConditions(run *entity, receipt *ledger.Receipt) {
	for _, ruling := range receipt.Rulings {
		source := c.data(Version{c.project.short(ruling.Path), ruling.SHA256})
		run.Object = append(run.Object, c.add(&entity{
			ID: "#ruling-" + policy.KeyOf(ruling.SHA256, ruling.Quote), Type: types{"CreativeWork"},
			Name: "A ruling in " + source.Name, Text: ruling.Quote, IsBasedOn: references{{source.ID}},
		})...)
	}
	for _, check := range receipt.Checks {
		c.mention(&entity{
			ID: "#check-" + policy.KeyOf(check.Command, check.OutputIncludes, check.PassedAt.String()), Type: types{"ActivateAction"}, Name: check.Command,
			Description: fmt.Sprintf("A check that passed, and printed %q.", check.OutputIncludes), Agent: c.root.Author,
			Instrument: c.program(check.Command), EndTime: moment(check.PassedAt), ActionStatus: completed,
		})
	}
	if receipt.Version != "" {
		c.mention(&entity{
			ID: "#skillgate-" + url.PathEscape(receipt.Version), Type: types{"SoftwareApplication"},
			Name: "skillgate", Description: "It gated the runs and recorded their receipts.", Version: receipt.Version,
		})
	}
}

// program describes a tool of which only the name is known.
func (c *crate) program(command string) references {
	words := slices.DeleteFunc(strings.Fields(command), func(word string) bool { return strings.Contains(word, "=") })
	name := shell.ProgramName(append(words, "sh")[0])
	return c.add(&entity{ID: "#program-" + url.PathEscape(name), Type: types{"SoftwareApplication"}, Name: name})
}

// data gives the entity of a file, a folder or a glob.
func (c *crate) data(version Version) *entity {
	if c.byFile[version] == nil {
		c.byFile[version] = &entity{ID: "#data-" + policy.KeyOf(version.Path, version.SHA256), Name: version.Path}
		if c.members[version] == nil {
			c.describeFile(c.byFile[version], version)
		} else {
			c.describeSet(c.byFile[version], version)
		}
	}
	return c.byFile[version]
}

// describeFile gives a path as an id only to a file that goes into the crate.
func (c *crate) describeFile(node *entity, version Version) {
	node.Type, node.SHA256 = types{"File"}, version.SHA256
	info, err := os.Stat(c.project.absolute(version.Path))
	if err == nil && !c.changed[version] {
		node.ContentSize = strconv.FormatInt(info.Size(), 10)
	}
	switch {
	case node.ContentSize == "":
		node.Description = "It is not in the crate, since it has changed or gone after the run."
	case info.Size() > c.options.MaxCopyBytes:
		node.Description = "It is not in the crate, because of its size."
	case !filepath.IsLocal(version.Path) || version.Path == metadataName:
		node.Description = "It is not in the crate, since it lies outside the project or has the name of the crate's own file."
	default:
		node.ID = pathID(version.Path)
		c.copies = append(c.copies, version.Path)
		c.root.HasPart = append(c.root.HasPart, c.add(node)...)
		return
	}
	node.AlternateName = version.Path
	c.mention(node)
}

func (c *crate) describeSet(node *entity, version Version) {
	isFolder := filepath.IsLocal(version.Path) && version.Path != "." && c.byID[pathID(version.Path)+"/"] == nil
	for _, file := range c.files(version) {
		part := c.data(file)
		node.HasPart = append(node.HasPart, reference{part.ID})
		isFolder = isFolder && strings.HasPrefix(part.ID, pathID(version.Path)+"/")
	}
	if !isFolder {
		node.Type = types{"Collection"}
		c.mention(node)
		return
	}
	node.ID, node.Type = pathID(version.Path)+"/", types{"Dataset"}
	c.root.HasPart = append(c.root.HasPart, c.add(node)...)
}

// pathID escapes a colon too, which would make a scheme of the first name.
func pathID(name string) string {
	return strings.ReplaceAll((&url.URL{Path: name}).EscapedPath(), ":", "%3A")
}
