package cli

import (
	"net/http"
	"net/http/httptest"

	"github.com/rogpeppe/go-internal/testscript"
)

// serveJudge names a local server as the judge. It takes one key: judge KEY
func serveJudge(ts *testscript.TestScript, _ bool, args []string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+args[0] {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = w.Write([]byte(`{"choices":[{"message":{"content":"{\"skills\":[]}"}}]}`))
	}))
	ts.Defer(server.Close)
	ts.Setenv("SKILLGATE_JUDGE_URL", server.URL)
	ts.Setenv("SKILLGATE_JUDGE_MODEL", "small")
}
