package httpapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

const (
	minTokenLength = 16
	maxHeaderBytes = 16 << 10
	maxPEMBytes    = 1 << 20
	headerTimeout  = 10 * time.Second
	readTimeout    = 30 * time.Second
	// replyTime is the time, past a decision's deadline, to record a failure and send the reply.
	replyTime = 10 * time.Second
)

// Options say where the API listens and whom it lets in.
type Options struct {
	// Address is PORT, :PORT or HOST:PORT. Without a host it is on loopback.
	Address string
	Token   string
	// CertFile and KeyFile switch TLS on.
	CertFile, KeyFile string
}

// Server is a bound socket that is ready to serve.
type Server struct {
	listener net.Listener
	token    string
	// URL is where clients reach it.
	URL string
}

// Listen binds the socket, unless the options would let the token or an event travel unprotected.
func Listen(options Options) (*Server, error) {
	if len(options.Token) < minTokenLength || strings.ContainsFunc(options.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fmt.Errorf("the token must be one word of at least %d ASCII characters", minTokenLength)
	}
	secure, err := options.tlsConfig()
	if err != nil {
		return nil, err
	}
	address, err := options.resolve()
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, err
	}
	if secure == nil {
		return &Server{listener, options.Token, "http://" + listener.Addr().String()}, nil
	}
	return &Server{tls.NewListener(listener, secure), options.Token, "https://" + listener.Addr().String()}, nil
}

func (o Options) resolve() (*net.TCPAddr, error) {
	text := o.Address
	if !strings.Contains(text, ":") {
		text = ":" + text
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil || port == "" || strings.Trim(port, "0123456789") != "" {
		return nil, fmt.Errorf("the address %q is not PORT or HOST:PORT", o.Address)
	}
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err == nil && !address.IP.IsLoopback() && o.CertFile == "" {
		err = fmt.Errorf("%s is not a loopback address, so it needs TLS: give --tls-cert and --tls-key", host)
	}
	return address, err
}

// tlsConfig is nil without TLS.
func (o Options) tlsConfig() (*tls.Config, error) {
	if o.CertFile == "" && o.KeyFile == "" {
		return nil, nil
	}
	if o.CertFile == "" || o.KeyFile == "" {
		return nil, errors.New("TLS needs both --tls-cert and --tls-key")
	}
	cert, certErr := textfile.Read(o.CertFile, maxPEMBytes)
	key, keyErr := textfile.Read(o.KeyFile, maxPEMBytes)
	if err := cmp.Or(certErr, keyErr); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair([]byte(cert), []byte(key))
	if err != nil {
		return nil, fmt.Errorf("%s and %s are not a certificate and its key: %w", o.CertFile, o.KeyFile, err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, nil
}

// Serve answers requests until ctx ends, and then finishes those that are under way.
func (s *Server) Serve(ctx context.Context, engine Engine) error {
	longest := engine.Environment.Variables.Deadline() + replyTime
	server := &http.Server{
		Handler: newAPI(engine, s.token), MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: readTimeout + longest, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), longest)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		return errors.Join(fmt.Errorf("some requests were cut off after %s", longest), server.Close())
	}
	return nil
}
