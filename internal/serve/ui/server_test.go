package ui_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/serve/ui"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func TestWhoGetsWhat(t *testing.T) {
	s, err := store.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	handler := ui.Handler(s, "TOKEN")
	for request, want := range map[string]int{
		"GET 127.0.0.1:1/TOKEN/": 200, "GET localhost:2/TOKEN/app.js": 200, "GET 127.0.0.1:1/TOKEN/api/sessions": 200, "GET 127.0.0.1:1/TOKEN": 302,
		"GET 127.0.0.1:1/": 401, "GET 127.0.0.1:1/api/sessions": 401, "GET 127.0.0.1:1/TOKENS/api/sessions": 401, "GET 127.0.0.1:1/app.js": 401,
		"GET example.com/TOKEN/api/sessions": 403, "GET 127.0.0.1.example.com:1/TOKEN/": 403,
		"POST 127.0.0.1:1/TOKEN/api/sessions": 405, "DELETE 127.0.0.1:1/TOKEN/": 405,
		"GET 127.0.0.1:1/TOKEN/api/decision?id=none": 404, "GET 127.0.0.1:1/TOKEN/api/timeline": 404, "GET 127.0.0.1:1/TOKEN/api/receipts?before=x": 400,
		"GET 127.0.0.1:1/TOKEN/api/decisions?effect=denied": 400, "GET 127.0.0.1:1/TOKEN/api/sessions?before=gone&started=1": 200,
	} {
		method, address, _ := strings.Cut(request, " ")
		response := httptest.NewRecorder()
		// The request goes to the handler in memory, and to no host.
		handler.ServeHTTP(response, httptest.NewRequest(method, "http://"+address, http.NoBody))
		if response.Code != want || !strings.HasPrefix(response.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s: got %d, want %d: %s", request, response.Code, want, response.Body)
		}
	}
}
