package bundles

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/model/signed"
)

func TestFetch(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/bundle":
			w.Header().Set("Content-Encoding", "gzip")
			fmt.Fprint(w, r.Header.Get("Authorization"), r.Referer())
		case "/moved":
			http.Redirect(w, r, "/bundle", http.StatusFound)
		case "/loop":
			http.Redirect(w, r, r.URL.String(), http.StatusFound)
		case "/huge":
			fmt.Fprint(w, strings.Repeat("x", signed.MaxBytes+1))
		case "/cut":
			w.Header().Set("Content-Length", "10")
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	if got := string(must(Fetch(t.Context(), server.URL+"/moved?key=SECRET", "token"))); got != "Bearer token" {
		t.Errorf("got %q", got)
	}
	withUser := strings.Replace(server.URL, "//", "//ann:SECRET@", 1)
	for from, want := range map[string]string{
		withUser + "/absent": "404", withUser + "/loop": "redirects", withUser + "/huge": "limit", withUser + "/cut": "EOF",
		withUser + "/%zz": "valid", strings.Replace(withUser, "http", "ftp", 1): "valid",
	} {
		_, err := Fetch(t.Context(), from+"?key=SECRET", "")
		if wantError(t, err, want); err != nil && strings.Contains(err.Error(), "SECRET") {
			t.Error(err)
		}
	}
}

// These requests are only looked at, never sent.
func TestACredentialNeedsTLSOffLoopback(t *testing.T) {
	for address, allowed := range map[string]bool{"https://example.com/b": true, "http://[::1]/b": true, "http://localhost/b": true, "http://example.com/b": false} {
		request := httptest.NewRequest("GET", address, nil)
		check(t, checkRequest(request, nil))
		if request.Header.Set("Authorization", "Bearer token"); (checkRequest(request, nil) == nil) != allowed {
			t.Errorf("%s: allowed should be %v", address, allowed)
		}
	}
}
