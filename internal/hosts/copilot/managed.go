package copilot

import (
	"path/filepath"

	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/hooksettings"
)

func policyFolder() string {
	const unix = "/etc/github-copilot/policy.d"
	return hosts.OnThisSystem(unix, unix, `C:\ProgramData\GitHub\Copilot\policy.d`)
}

// policyFile lists each event's hooks directly. Copilot CLI skips a policy that puts them into groups, as its other files may.
type policyFile struct {
	Version int                     `json:"version"`
	Hooks   map[string][]policyHook `json:"hooks"`
}

type policyHook struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeoutSec"`
}

func managedHooks(hosts.Target) (found []hosts.Installed) {
	files, _ := filepath.Glob(filepath.Join(policyFolder(), "*.json")) // The pattern is well formed.
	for _, file := range files {
		var policy policyFile
		hooksettings.Get(file, "", &policy)
		for _, hook := range policy.Hooks[preTool] {
			found = append(found, hosts.ManagedHook(file, hook.Command)...)
		}
	}
	return found
}

// Managed gives a file of policy hooks. Copilot CLI loads it only if it is root's, and nobody else can write it.
func (Host) Managed(command []string) []hosts.ManagedFile {
	policy := policyFile{Version: 1, Hooks: map[string][]policyHook{}}
	for _, hook := range hookFile.Hooks(command) {
		policy.Hooks[hook.Event] = []policyHook{{hook.Type, hook.Command, hook.Timeout}}
	}
	return []hosts.ManagedFile{hosts.ManagedJSON(filepath.Join(policyFolder(), "skillgate.json"), policy)}
}
