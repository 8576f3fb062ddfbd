#!/bin/sh
# Runs a command with Node 24 and the checkout's dependencies, installing them first if need be.
if [ "$(uname -sm)" != "Linux x86_64" ]; then
  echo "error: Fireworks runs on Linux on x86-64, and this is $(uname -sm)." >&2
  echo "Run it in an x86-64 Debian or Ubuntu machine or VM." >&2
  exit 1
fi
root=$(dirname "$(dirname "$(readlink -f "$0")")")
. "$root/deploy/common.sh"

node=$("$root/deploy/conda-env.sh" node)
export PATH="$node/bin:$root/node_modules/.bin:$PATH:/usr/sbin:/sbin"
export NODE_COMPILE_CACHE="$cache/node-compile-cache"

installed() { cmp -s "$root/pnpm-lock.yaml" "$root/node_modules/.installed-lock.yaml"; }
installed || (
  lock "$root/node_modules/.install.lock"
  installed && exit
  say "Installing Fireworks's own dependencies with pnpm"
  cd "$root"
  quietly env CI=true npx -y "$(node -p 'require("./package.json").packageManager')" install --frozen-lockfile $([ ! -e .is-release ] || echo --prod)
  cp pnpm-lock.yaml node_modules/.installed-lock.yaml
)
exec "$@"
