#!/bin/sh
# Installs system packages, or says how to.
. "$(dirname "$0")/common.sh"

command -v apt-get >/dev/null ||
  fail "this host lacks: $*." "Set-up installs packages on Debian and Ubuntu only. Install their equivalents, then run the command again."
[ "$(id -u)" = 0 ] || fail "this host lacks: $*." "Run: sudo apt-get install $*"

lock /run/lock/fireworks-apt.lock
say "Installing system packages: $*"
export DEBIAN_FRONTEND=noninteractive
# An interrupted install leaves packages unconfigured, and apt then refuses to go on.
[ -z "$(dpkg --audit)" ] || quietly dpkg --configure -a
quietly apt-get -o DPkg::Lock::Timeout=300 update
quietly apt-get -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "$@"
# For `fw uninstall` to list.
mkdir -p "$cache" && echo "$*" >>"$cache/system-packages"
