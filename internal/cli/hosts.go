package cli

import (
	"fmt"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/claude"
)

var knownHosts = []hosts.Host{claude.Host{}}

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
