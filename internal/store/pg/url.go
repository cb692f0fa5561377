package pg

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	maxURLBytes    = 8 << 10
	connectTimeout = 3 * time.Second
)

var errURL = errors.New("the store's URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE; " +
	"percent-encode any space, @, /, ?, # or % in its parts")

// parseURL refuses a URL in which a piece of the password could be taken for another part, since those are printed.
func parseURL(text string) (*pgx.ConnConfig, error) {
	text = strings.TrimSpace(text)
	scheme, rest, _ := strings.Cut(text, "://")
	at, end := strings.LastIndex(rest, "@"), strings.IndexAny(rest, "/?#")
	_, escapeErr := url.PathUnescape(rest)
	if (scheme != "postgres" && scheme != "postgresql") || len(text) > maxURLBytes || escapeErr != nil ||
		at != strings.Index(rest, "@") || (end >= 0 && at > end) {
		return nil, errURL
	}
	config, err := pgx.ParseConfig(text)
	if failure, is := errors.AsType[*pgconn.ParseConfigError](err); is {
		// The driver's message may quote any part of the URL, so it is taken from one without the secrets.
		if _, err := pgx.ParseConfig(withoutSecrets(text)); errors.As(err, &failure) && failure.ConnString != "" {
			return nil, fmt.Errorf("the store's URL cannot be used: %w", err)
		}
	}
	if err != nil {
		return nil, errURL
	}
	// A named prepared statement would stay on a pooler's connection, and meet the next client's.
	if !strings.Contains(text, "default_query_exec_mode=") {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "skillgate"
	}
	return config, nil
}

// withoutSecrets gives "" for a URL whose parts cannot be told apart.
func withoutSecrets(text string) string {
	parsed, err := url.Parse(text)
	if err != nil {
		return ""
	}
	query := parsed.Query()
	query.Del("password")
	query.Del("sslpassword")
	parsed.User, parsed.RawQuery, parsed.Fragment = nil, query.Encode(), ""
	return parsed.String()
}

func location(config *pgx.ConnConfig) string {
	return "postgres://" + config.User + "@" + net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))) + "/" + config.Database
}
