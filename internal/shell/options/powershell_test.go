package options

import (
	"os/exec"
	"strings"
	"testing"
)

// listCmdlets prints a line for each cmdlet that manages the machine or has an alias: its names, and then its parameters.
const listCmdlets = `
function spell($p) { ((@($p.Aliases) + $p.Name | % { "-$_" }) -join ',') + $(if (!$p.SwitchParameter) { '=' }) }
$common = [Management.Automation.Cmdlet]::CommonParameters
'* ' + ((Get-Command Get-Item).Parameters.Values | ? Name -in $common | % { spell $_ })
$aliases = Get-Alias
foreach ($name in (Get-Command -CommandType Cmdlet -Module Microsoft.PowerShell.Core, Microsoft.PowerShell.Management, Microsoft.PowerShell.Security, Microsoft.PowerShell.Utility).Name) {
  $c = Get-Command $name
  $names = @($name) + @($aliases | ? Definition -eq $name | % Name)
  if ($names.Count -gt 1 -or $c.Source -match 'Management|Security' -or $c.Verb -in 'Out', 'Tee', 'Start', 'Sort', 'Compare') {
    ($names -join ',') + ' ' + ($c.Parameters.Values | ? Name -notin $common | % { spell $_ })
  }
}`

func TestTheTableAgreesWithPowerShell(t *testing.T) {
	if _, err := exec.LookPath("pwsh"); err != nil {
		t.Skip("PowerShell is not installed")
	}
	rows := map[string][]Option{}
	for line := range strings.Lines(strings.ToLower(output(t, t.TempDir(), "pwsh", "-NoProfile", "-Command", listCmdlets))) {
		names, parameters, _ := strings.Cut(strings.TrimSpace(line), " ")
		rows[names] = nil
		for text := range strings.FieldsSeq(parameters) {
			rows[names] = append(rows[names], readOption(text))
		}
	}
	if len(rows) < 50 {
		t.Fatalf("PowerShell listed only %v", rows)
	}
	compare(t, cmdlets(), "powershell.txt", "cmdlet", rows)
}
