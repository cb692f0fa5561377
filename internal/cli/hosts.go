package cli

import (
	"fmt"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/claude"
	"github.com/skillgate-dev/skillgate/internal/hosts/codex"
	"github.com/skillgate-dev/skillgate/internal/hosts/copilot"
	"github.com/skillgate-dev/skillgate/internal/hosts/dsh"
	"github.com/skillgate-dev/skillgate/internal/hosts/gemini"
	"github.com/skillgate-dev/skillgate/internal/hosts/opencode"
	"github.com/skillgate-dev/skillgate/internal/hosts/pi"
)

var knownHosts = []hosts.Host{claude.Host{}, dsh.Host{}, codex.Host{}, gemini.Host{}, opencode.Host{}, copilot.Host{}, pi.Host{}}

func hostNames() string {
	names := make([]string, len(knownHosts))
	for i, host := range knownHosts {
		names[i] = host.Name()
	}
	return strings.Join(names, ", ")
}

func findHost(name string) (hosts.Host, error) {
	for _, host := range knownHosts {
		if host.Name() == name {
			return host, nil
		}
	}
	return nil, fmt.Errorf("there is no host %q: choose one of %s", name, hostNames())
}
