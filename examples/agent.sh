#!/bin/sh
# Stands in for an agent's host: asks skillgate about a command, runs it unless that is stopped, and reports the result.
# Calls from one shell are one session.

json() { printf '"%s"' "$(printf %s "$1" | tr -c '[:print:]' ' ' | sed 's/[\\"]/\\&/g')"; }

call="\"session\": \"example-$PPID\", \"cwd\": $(json "$PWD"), \"tool\": {\"kind\": \"shell\", \"command\": $(json "$1")}"
printf '{"event": "tool.before", %s}\n' "$call" | skillgate decide || exit
output=$(sh -c "$1" 2>&1) && ok=true || ok=false
printf '%s\n' "$output"
printf '{"event": "tool.after", %s, "result": {"ok": %s, "output": %s}}\n' "$call" "$ok" "$(json "$output")" | skillgate decide >/dev/null
$ok
