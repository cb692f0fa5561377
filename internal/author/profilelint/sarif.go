package profilelint

import (
	"net/url"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/version"
)

// SARIFLog is the part of SARIF 2.1.0 that code scanners need.
type SARIFLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Results []sarifResult `json:"results"`
}

type sarifRule struct {
	ID string `json:"id"`
}

type sarifResult struct {
	RuleID  string `json:"ruleId"`
	Level   string `json:"level"`
	Message struct {
		Text string `json:"text"`
	} `json:"message"`
	Locations [1]struct {
		PhysicalLocation struct {
			ArtifactLocation struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	} `json:"locations"`
}

// SARIF gives the reports as one run.
func SARIF(reports []Report) SARIFLog {
	run := sarifRun{Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "skillgate", version.String(), []sarifRule{}
	for _, report := range reports {
		for _, problem := range report.Findings {
			if rule := (sarifRule{problem.Check}); !slices.Contains(driver.Rules, rule) {
				driver.Rules = append(driver.Rules, rule)
			}
			result := sarifResult{RuleID: problem.Check, Level: problem.Severity}
			place := &result.Locations[0].PhysicalLocation
			result.Message.Text, place.ArtifactLocation.URI, place.Region.StartLine = problem.Message, uriOf(report.Path), problem.Line
			run.Results = append(run.Results, result)
		}
	}
	return SARIFLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}

func uriOf(file string) string {
	if paths.IsAbs(file) {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(file, "/")}).String()
	}
	return (&url.URL{Path: file}).String()
}
