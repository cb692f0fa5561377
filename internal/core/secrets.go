package core

import (
	"bytes"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/redact"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// secrets are those of one call.
type secrets struct {
	// Redactor removes them also where they stand alone, as in the call's arguments.
	*redact.Redactor
	// inPaths came from files too. Evidence keeps them, since later verdicts rest on which file or folder a call used.
	inPaths []string
}

// SecretsOf gives what removes a call's secrets from a text about it.
func SecretsOf(in *input.Input) *redact.Redactor { return secretsOf(in).forRecord() }

// The analysis resolves variables, so a password that a script or a sourced file sets can turn up in any later word.
func secretsOf(in *input.Input) secrets {
	s := secrets{Redactor: &redact.Redactor{}}
	if in.Tool != nil {
		s.Learn(in.Tool.Command)
	}
	if in.Tool != nil && in.Result != nil {
		s.inPaths = untypedWords(in)
	}
	if in.Shell != nil {
		s.learnLine(in.Shell, in.Tool.Command)
		s.learnPaths(in)
	}
	return s
}

// learnPaths covers a password that the analysis took for the name of a file.
func (s *secrets) learnPaths(in *input.Input) {
	files := slices.Concat(in.Reads, in.Writes)
	if in.Followed != nil {
		files = slices.Concat(files, in.Followed.Reads, in.Followed.Writes)
	}
	if len(files) == 0 {
		return
	}
	texts := map[int]string{}
	for _, call := range slices.Concat(in.Shell.Calls, in.Shell.Wrappers, in.Shell.Followed.Calls) {
		texts[call.Seq] = call.Text
	}
	for _, file := range files {
		for _, path := range []string{file.Path, file.Real, file.Rel, file.RealRel, file.From} {
			s.LearnPath(path, texts[file.Seq])
		}
	}
}

func (s *secrets) learnLine(line *shell.Analysis, command string) {
	for _, call := range slices.Concat(line.Calls, line.Wrappers, line.Followed.Calls) {
		if call.Text != command {
			s.Learn(call.Text)
		}
		for _, assignment := range call.Env {
			s.Learn(assignment)
		}
	}
	for _, script := range line.Scripts {
		s.Learn(script)
	}
	for _, value := range line.FileValues() {
		if value.IsInPath {
			s.inPaths = append(s.inPaths, value.Text)
		} else {
			s.Hide(value.Text)
		}
	}
}

// untypedWords gives the arguments of a result's runs that only the run has told, such as the value of $(cat token).
func untypedWords(in *input.Input) (words []string) {
	if len(in.Result.Runs) == 0 {
		return nil
	}
	noted := mustEncode(in.Evidence.Call)
	for _, run := range in.Result.Runs {
		for _, word := range run.Argv[min(1, len(run.Argv)):] {
			if !strings.Contains(in.Tool.Command, word) && !bytes.Contains(noted, mustEncode(word)) {
				words = append(words, word)
			}
		}
	}
	return words
}

// cleanUpdates redacts what a decision adds to the evidence. What earlier ones added is not touched.
func (s secrets) cleanUpdates(updates []input.Update) []input.Update {
	updates = slices.Clone(updates)
	for i, update := range updates {
		if update.Value != nil {
			updates[i].Value, _ = s.JSON(update.Value)
		}
	}
	return updates
}

// forRecord makes the redactor that of the ledger and the logs. It is then no longer fit for evidence.
func (s secrets) forRecord() *redact.Redactor {
	for _, value := range s.inPaths {
		s.Hide(value)
	}
	return s.Redactor
}
