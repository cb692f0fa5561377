package bundles

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/signed"
)

const (
	fetchTimeout = time.Minute
	maxRedirects = 5
)

// Fetch reads a bundle from a file, or from an HTTP URL with an optional bearer token.
// Its errors leave out a URL's user and query, which are often credentials.
func Fetch(ctx context.Context, from, token string) ([]byte, error) {
	if !strings.Contains(from, "://") {
		return textfile.ReadBytes(from, signed.MaxBytes)
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, from, nil)
	if err != nil || (request.URL.Scheme != "http" && request.URL.Scheme != "https") {
		return nil, errors.New("the bundle's address is neither a file nor a valid http:// or https:// URL")
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	archive, err := download(request)
	if quoting, is := errors.AsType[*url.Error](err); is {
		err = quoting.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s://%s%s: %w", request.URL.Scheme, request.URL.Host, request.URL.Path, err)
	}
	return archive, nil
}

func download(request *http.Request) ([]byte, error) {
	if err := checkRequest(request, nil); err != nil {
		return nil, err
	}
	// Otherwise a server that labels a .tar.gz as gzip-encoded has it unpacked on the way.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := (&http.Client{CheckRedirect: checkRequest}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	archive, err := io.ReadAll(io.LimitReader(response.Body, signed.MaxBytes+1))
	if len(archive) > signed.MaxBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d bytes", signed.MaxBytes)
	}
	return archive, err
}

// checkRequest lets a bundle come over plain HTTP, since it is signed, but not a credential go out over it.
func checkRequest(request *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	request.Header.Del("Referer") // It would pass the first URL's query on.
	host := request.URL.Hostname()
	hasCredential := request.Header.Get("Authorization") != "" || request.URL.User != nil
	if hasCredential && request.URL.Scheme != "https" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return errors.New("a token or a password is sent only over https://")
	}
	return nil
}
