package cli

import (
	"context"

	"github.com/skillgate-dev/skillgate/internal/facts/skills/judge"
)

// checkJudge makes one call to a configured judge, since the router hides its failures by falling back.
func (r *doctorReport) checkJudge(ctx context.Context, w *workspace) {
	model, err := judge.Try(ctx, w.environment.Variables)
	if err != nil {
		r.problem("The router's judge fails, so skills are suggested by matching words instead of by that model: "+err.Error()+".",
			"Correct the SKILLGATE_JUDGE_ variables, or set SKILLGATE_JUDGE=0.")
		return
	}
	r.Judge = model
}
