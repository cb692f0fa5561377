// Package ui serves a read-only page on the ledger.
package ui

import (
	"crypto/subtle"
	"embed"
	"io/fs"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/store"
)

//go:embed page
var embedded embed.FS

var safetyHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "no-referrer",
	"X-Content-Type-Options":       "nosniff",
}

// The system's table of types may be wrong, and a browser runs no module of the wrong type.
var contentTypes = map[string]string{".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}

// Handler serves the page under /TOKEN/. A token in the path, unlike a cookie, is not sent to the other ports of loopback.
func Handler(s *store.Store, token string) http.Handler {
	page, _ := fs.Sub(embedded, "page") // It is embedded.
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(page))
	api{s}.register(routes)
	inner := http.StripPrefix("/"+token, routes)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range safetyHeaders {
			w.Header().Set(name, value)
		}
		given, _, inFolder := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case !isLoopback(r.Host):
			http.Error(w, "This page is served only as 127.0.0.1 or localhost.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			http.Error(w, "Open the address that `skillgate ui` printed: it contains a token.", http.StatusUnauthorized)
		case !inFolder:
			http.Redirect(w, r, "/"+token+"/", http.StatusFound)
		default:
			if kind := contentTypes[path.Ext(r.URL.Path)]; kind != "" {
				w.Header().Set("Content-Type", kind)
			}
			inner.ServeHTTP(w, r)
		}
	})
}

// isLoopback keeps out a site whose name has been pointed at loopback. Any port will do, for a tunnel.
func isLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, strings.ToLower(host))
}
