# shellcheck shell=bash
# Installs pinned tools outside the checkout. Source it from the repository's root.

TOOLS=${SKILLGATE_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/skillgate-ci}
mkdir -p "$TOOLS/bin"
export PATH="$TOOLS/bin:$PATH"

# go_tool NAME PACKAGE VERSION
go_tool() {
  if ! go version -m "$TOOLS/bin/$1" 2>/dev/null | grep -Eq "^\s+mod\s+\S+\s+$3\s"; then
    (cd / && GOBIN="$TOOLS/bin" go install "$2@$3")
  fi
}

go_tools() {
  go_tool opa github.com/open-policy-agent/opa v1.22.4
  go_tool regal github.com/open-policy-agent/regal v0.42.0
  go_tool golangci-lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint v2.15.0
}

# debian PACKAGE...
debian() {
  if ! dpkg -s "$@" >/dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
  fi
}

# npm_folder DIR installs what DIR/package.json lists, and prints where its node_modules is.
npm_folder() {
  local target
  target="$TOOLS/npm/$(cat "$1"/package*.json | sha256sum | cut -c1-16)"
  if [ ! -e "$target/.done" ]; then
    mkdir -p "$target"
    cp "$1"/package*.json "$target"
    (cd "$target" && npm install --ignore-scripts --legacy-peer-deps --no-audit --no-fund >&2 && touch .done) || return
  fi
  echo "$target/node_modules"
}
