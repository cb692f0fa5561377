package catalog

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/frontmatter"
)

// maxBodyBytes is how much of a skill's text is kept. What a skill is for stands at its start.
const maxBodyBytes = 4096

// Manual is what a SKILL.md says.
type Manual struct {
	Name, Description string
	// Routing holds the phrases of metadata.routing.
	Routing string
	// Body is the start of the text.
	Body string
	// UserOnly says that the model may not load the skill.
	UserOnly bool
}

var manuals = FileCache[Manual]{Make: FromText(parseManual)}

// ReadManual reads the SKILL.md in a folder, and reports whether there is one.
func ReadManual(dir string) (Manual, bool) {
	if dir == "" {
		return Manual{}, false
	}
	return manuals.Get(dir + string(filepath.Separator) + "SKILL.md")
}

func parseManual(content string) Manual {
	document := frontmatter.Read(content)
	body := strings.TrimSpace(document.Body)
	body = strings.Clone(strings.ToValidUTF8(body[:min(len(body), maxBodyBytes)], ""))
	firstParagraph, _, _ := strings.Cut(body, "\n\n")
	whenToUse := cmp.Or(document.Text("when_to_use"), document.Text("whenToUse"))
	return Manual{
		Name:        document.Text("name"),
		Description: strings.TrimSpace(cmp.Or(document.Text("description"), firstParagraph) + " " + whenToUse),
		Routing:     routingOf(document),
		Body:        body,
		UserOnly:    strings.EqualFold(document.Text("disable-model-invocation"), "true"),
	}
}

// routingOf reads metadata.routing, which is a text or a list of them.
func routingOf(document *frontmatter.Document) string {
	var metadata struct{ Routing oneOrMany[string] }
	_ = json.Unmarshal([]byte(document.Field("metadata").JSON()), &metadata) // Metadata of another shape has no phrases.
	return strings.Join(metadata.Routing, ". ")
}
