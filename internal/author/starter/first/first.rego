# METADATA
# description: A first rule, to change or to replace. `skillgate try 'chmod 777 run.sh'` shows what it does.
package skillgate.rules.first

import data.skillgate.lib.finding

findings contains finding.deny("first.chmod", "Mode 777 lets every user change the file.", "Use 755 or 644.") if {
	some call in input.shell.calls
	call.program == "chmod"
	"777" in call.args
}
