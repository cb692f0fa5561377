package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/serve/ui"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:        "ui",
			Category:    groupLedger,
			Usage:       "browse the ledger in a read-only page on loopback",
			Description: "Prints the page's address, which contains a new token each time, and serves until it is interrupted.\n\n" + example("skillgate ui --port 7878"),
			Flags:       []cli.Flag{&cli.IntFlag{Name: "port", Usage: "listen on this `PORT` of 127.0.0.1", DefaultText: "any free one"}, copyFlag(), jsonFlag()},
			Action:      withLedger(serveUI),
		}
	})
}

func serveUI(c *cli.Context, s *store.Store) error {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(c.Int("port"))))
	if err != nil {
		return fmt.Errorf("%w; choose another --port, or leave it out", err)
	}
	defer listener.Close()
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	token := rand.Text()
	if address := fmt.Sprintf("http://%s/%s/", listener.Addr(), token); c.Bool("json") {
		err = printJSON(c, map[string]string{"url": address})
	} else {
		_, err = fmt.Fprintf(textOut(c), "The ledger is at %s\nPress Ctrl-C to stop.\n", address)
	}
	if err != nil {
		return err
	}
	server := &http.Server{Handler: ui.Handler(s, token), ReadHeaderTimeout: 10 * time.Second}
	go func() {
		<-ctx.Done()
		_ = server.Close() // Nothing is being written.
	}()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
