#!/bin/sh
# Prints the folder from which an installed package runs. It is a copy in the cache, because Node runs no TypeScript
# under node_modules, and the package's own folder may be another user's.
package=${0%/deploy/*}
. "$package/deploy/common.sh"

# npm gives every file the same modification time, so the time of the install tells releases apart.
release=$cache/releases/$(stat -c '%i-%Z' "$package/package.json")
if [ ! -d "$release" ]; then
  lock "$cache/releases/lock"
  if [ ! -d "$release" ]; then
    rm -rf "$release.partial"
    cp -R "$package" "$release.partial"
    # npm packs no lockfile that lies at a package's root.
    cp "$package/deploy/pnpm-lock.yaml" "$release.partial"
    touch "$release.partial/.is-release"
    mv "$release.partial" "$release"
  fi
fi
printf '%s\n' "$release"
