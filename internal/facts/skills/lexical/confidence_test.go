package lexical

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

// threshold is the default of the policy's minScore.
const threshold = 0.75

var mixed = New([]Document{
	{Name: "phylogenetics", Description: "Align sequences and infer trees with iqtree or RAxML, including bootstrap support."},
	{Name: "roadmap-review", Description: "Review the current roadmap with stakeholders.", Body: "Maintain one row for each goal, and show a bar of its progress."},
	{Name: "critic", Description: "Dispatches a sub-agent in Claude Code or Codex CLI to criticise a pricing proposal."},
	{Name: "commit-style", Description: "Write git commit messages in this team's format."},
	{Name: "界面", Description: "设计表单的显示与加载状态，保留无障碍标签。"},
})

func suggested(prompt string) int {
	matches := mixed.Rank(prompt, 1)
	if len(matches) == 0 || matches[0].Confidence < threshold {
		return -1
	}
	return matches[0].Skill
}

func TestATellingWordOrANameFindsItsSkill(t *testing.T) {
	for prompt, want := range map[string]int{
		"跑一下 iqtree":                            0,
		"用raxml重新算一遍":                           0,
		"go over the roadmap with stakeholders": 1,
		"use roadmap-review":                    1,
		"criticise this pricing proposal":       2,
		"write a commit message":                3,
	} {
		if got := suggested(prompt); got != want {
			t.Errorf("%q: want skill %d, got %d", prompt, want, got)
		}
	}
}

func TestEverydayPromptsFindNothing(t *testing.T) {
	for _, prompt := range []string{
		"Maintain the current row but show the loading bar",
		"why does the agent hang in Claude Code and not in Codex?",
		"ok, but the format is still wrong there too",
		"显示不对，再加载一次",
		"看一下 format 的返回值",
		strings.Repeat("The current code writes a message to the log. Show the row again, and align the bar with the tree.\n", 9),
	} {
		if len(mixed.Rank(prompt, 1)) == 0 {
			t.Errorf("%.60q shares no word with a skill, so it tests nothing", prompt)
		}
		if got := suggested(prompt); got >= 0 {
			t.Errorf("%.60q finds skill %d", prompt, got)
		}
	}
}

func TestAPastedLogIsNotChinese(t *testing.T) {
	if isChinese("报错: cannot open the file at this path") || !isChinese("跑一下 iqtree") {
		t.Error("the language is mistaken")
	}
}

func samples[T any](t *testing.T, name string) (rows []T) {
	content, err := os.ReadFile("../../../../testdata/routing/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		var row T
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestASmallCatalogIsRoutedWell(t *testing.T) {
	type labelled struct {
		Prompt string
		Expect []string
	}
	catalog := samples[Document](t, "catalog.jsonl")
	index, prompts := New(catalog), samples[labelled](t, "prompts.model-labelled.jsonl")
	var wrong []string
	for _, row := range prompts {
		var got []string
		matches := index.Rank(row.Prompt, 1)
		if len(matches) > 0 && matches[0].Confidence >= threshold {
			got = []string{catalog[matches[0].Skill].Name}
		}
		if !slices.Equal(got, row.Expect) {
			wrong = append(wrong, row.Prompt)
		}
	}
	if len(wrong) > len(prompts)/20 {
		t.Errorf("over 5%% of the prompts are routed wrongly: %q", wrong)
	}
}
