# shellcheck shell=bash
# Puts a pinned Node first on the PATH, since Debian's is too old for the hosts and the linters. Source it after tools.sh.

node_version=26.10.0
node_folder=$TOOLS/node-$node_version
if [ "$("$node_folder/bin/node" --version 2>/dev/null)" != "v$node_version" ]; then
  micromamba create --yes --quiet --prefix "$node_folder" --override-channels --channel conda-forge "nodejs=$node_version"
fi
export PATH="$node_folder/bin:$PATH"
