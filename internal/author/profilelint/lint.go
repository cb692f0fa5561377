package profilelint

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/frontmatter"
	"github.com/skillgate-dev/skillgate/internal/facts/profile"
)

// Report is the outcome of linting one file.
type Report struct {
	Path   string         `json:"path"`
	Source profile.Source `json:"source"`
	// Spec is nil for a file whose front matter could not be read.
	Spec     *profile.Spec `json:"spec"`
	Findings []Problem     `json:"findings"`
}

// Lint checks files, and the Markdown files in and below folders. A place that cannot be read gets a report that says so.
func (c Checker) Lint(ctx context.Context, places []string, sourceOf func(file string) profile.Source) ([]Report, error) {
	var reports []Report
	seen := map[string]bool{}
	for _, place := range places {
		files, err := profile.Files(filepath.Clean(place))
		if err == nil && len(files) == 0 {
			err = fmt.Errorf("there is no .md file in %s", place)
		}
		if err != nil {
			reports = append(reports, unreadable(place, sourceOf(place), err))
		}
		for _, file := range files {
			if seen[file] {
				continue
			}
			seen[file] = true
			p, err := profile.ReadFile(file, sourceOf(file))
			if err != nil {
				reports = append(reports, unreadable(file, sourceOf(file), err))
				continue
			}
			if p.IsReadme() {
				continue
			}
			report, err := c.report(ctx, p, reports)
			if err != nil {
				return nil, err
			}
			reports = append(reports, report)
		}
	}
	return reports, nil
}

func (c Checker) report(ctx context.Context, p *profile.Profile, earlier []Report) (report Report, err error) {
	report = Report{Path: filepath.ToSlash(p.Path), Source: p.Source}
	if p.State == frontmatter.Present {
		report.Spec = &p.Spec
	}
	// Different plugins may use one name, so only a folder's own files are compared.
	if i := slices.IndexFunc(earlier, func(r Report) bool {
		return r.Spec != nil && r.Spec.Name == p.Spec.Name && filepath.Dir(r.Path) == filepath.Dir(report.Path)
	}); i >= 0 && p.Spec.Name != "" {
		p.Namesake = earlier[i].Path
	}
	p.CheckSchema()
	report.Findings, err = c.Check(ctx, p)
	return report, err
}

func unreadable(place string, source profile.Source, err error) Report {
	return Report{Path: filepath.ToSlash(place), Source: source, Findings: []Problem{{Check: "unreadable", Severity: "error", Line: 1, Message: err.Error()}}}
}
