package lexical

import (
	"slices"
	"strings"
	"testing"
)

var documents = []Document{
	{Name: "pdf", Description: "Merge and split PDF files."},
	{Name: "office:xlsx", Description: "Edit spreadsheets.", Body: "# Workbooks\n\n## Steps\nKeep pivot\ntables alive.\n```\nimport openpyxl\n```\n"},
	{Name: "release-notes", Description: "Write the changelog. For a hotfix announcement, use incident-mail. Not for invoices."},
	{Name: "incident-mail", Description: "Tell customers about an outage."},
	{Name: "billing", Description: "Send invoices.", Body: "## When not to use\n- An outage\n"},
	{Name: "db", Description: "数据库迁移与回滚，分库分表。"},
	{Name: "cpp-style", Description: "Finetune the house style.", Resources: "templates\n"},
}

func TestTheBestSkillComesFirst(t *testing.T) {
	index := New(documents)
	for prompt, want := range map[string]string{
		"merging two PDFs":             "pdf",
		"ＰＤＦ":                          "pdf",
		"合并文件":                         "pdf",
		"an Excel problem":             "office:xlsx",
		"the pivot table is wrong":     "office:xlsx",
		"openpyxl":                     "office:xlsx",
		"hotfix announcement":          "incident-mail",
		"outage":                       "incident-mail",
		"invoices":                     "billing",
		"roll back database migration": "db",
		"怎么分库分表":                       "db",
		"C++":                          "cpp-style",
		"fine-tune":                    "cpp-style",
		"my houseStyle":                "cpp-style",
		"templates":                    "cpp-style",
		"PDF " + strings.Repeat("zz ", MaxPromptBytes) + strings.Repeat("invoices ", 9) + strings.Repeat("zz ", MaxPromptBytes): "pdf",
	} {
		if matches := index.Rank(prompt, 1); len(matches) != 1 || documents[matches[0].Skill].Name != want {
			t.Errorf("%.40q: want %s, got %+v", prompt, want, matches)
		}
	}
}

func TestTheRequestOutweighsItsCircumstances(t *testing.T) {
	index := New([]Document{{Name: "a", Description: "Invoices."}, {Name: "b", Description: "Outages."}})
	for prompt, want := range map[string]int{
		"invoice, outage":                  0,
		"After the invoice, the outage":    1,
		"Not the invoice but the outage":   1,
		"There was an invoice. An outage?": 1,
	} {
		if got := index.Rank(prompt, 1)[0].Skill; got != want {
			t.Errorf("%q: want skill %d, got %d", prompt, want, got)
		}
	}
}

func TestNothingMatchesWithoutASharedWord(t *testing.T) {
	for _, prompt := range []string{"", "what about the other one?", "帮我一下", "zebra"} {
		if matches := slices.Concat(New(documents).Rank(prompt, 3), New(nil).Rank(prompt, 3)); len(matches) > 0 {
			t.Errorf("%q matches %+v", prompt, matches)
		}
	}
}

func TestForeignNamesLowerTheConfidence(t *testing.T) {
	index := New(documents)
	plain, named := index.Rank("merge files in kafka and redis", 1)[0], index.Rank("merge files in Kafka and Redis", 1)[0]
	if named.Confidence >= plain.Confidence {
		t.Errorf("with names %v, without %v", named.Confidence, plain.Confidence)
	}
}

func TestWordsAreTheCatalogs(t *testing.T) {
	if got := New(documents).Rank("MERGING my secret PDFs", 1)[0].Words; !slices.Equal(got, []string{"pdf", "merge"}) {
		t.Errorf("got %q", got)
	}
}

func TestShareIn(t *testing.T) {
	terms := TermsOf("Signing PDF forms")
	for text, want := range map[string]float64{"PDFs": 1, "the pdf zebra zebra": 0.5, "表单": 1, "the": 0} {
		if got := NewQuery(text).ShareIn(terms); got != want {
			t.Errorf("%q: want %v, got %v", text, want, got)
		}
	}
}

func FuzzRank(f *testing.F) {
	f.Add("a-b", "Not for x; use c-d。İ not for", "## When\n- 合并请求\n```\nC#", "合并 C++ fooBar x-y \xff")
	f.Add("", "", "", "")
	f.Fuzz(func(t *testing.T, name, description, body, prompt string) {
		index := New([]Document{{Name: name, Description: description, Body: body}, {Name: "c-d"}})
		for _, m := range index.Rank(prompt+" "+name, 2) {
			for _, share := range []float64{m.Fit, m.Confidence, m.Coverage} {
				if inRange := share >= 0 && share <= 1.000001; !inRange {
					t.Fatalf("out of range: %+v", m)
				}
			}
		}
	})
}
