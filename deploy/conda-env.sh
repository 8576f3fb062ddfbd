#!/bin/sh
# conda-env.sh NAME: prints the folder of that conda-forge environment, installing it first if need be.
here=$(dirname "$0")
. "$here/common.sh"

case $1 in
  node) set -- node "nodejs=24" ;;
  node20) set -- node20 "nodejs=20" ;;
  python) set -- python "python=3.13" "numba=0.68" "numpy=2" requests pip setuptools wheel ;;
  checks) set -- checks "python=3.13" "numba=0.68" "numpy=2" requests pip pytest ruff mypy ;;
  couchdb) set -- couchdb "couchdb=3" ;;
  ffmpeg) set -- ffmpeg "ffmpeg 7.* gpl*" ;;
  java) set -- java "openjdk=21" ;;
  minio) set -- minio minio-server ;;
  postgres) set -- postgres postgresql ;;
  pypy) set -- pypy "pypy3.9" ;;
  redis) set -- redis redis-server ;;
  uv) set -- uv "uv=0.12" ;;
  *) fail "there is no environment named $1." "Name one that conda-env.sh lists." ;;
esac
environment=$cache/toolchain/$1-$(echo "$*" | sha256sum | cut -c1-12)
shift

if [ ! -d "$environment" ]; then
  lock "$cache/toolchain/lock"
  rattler=$cache/toolchain/py-rattler-0.30.0
  if [ ! -d "$rattler" ]; then
    python3 -m pip --version >/dev/null 2>&1 || "$here/apt-install.sh" python3 python3-pip
    say "Installing py-rattler, conda's installer, into $cache"
    rm -rf "$rattler".*
    quietly python3 -m pip install --only-binary :all: --target "$rattler.$$" py-rattler==0.30.0
    mv "$rattler.$$" "$rattler"
  fi
  if [ ! -d "$environment" ]; then
    say "Installing from conda-forge: $*"
    rm -rf "$environment" "$environment".*
    quietly env PYTHONPATH="$rattler" python3 "$here/conda_install.py" "$cache/toolchain/packages" "$environment.$$" "$@"
    # An environment cannot be moved, so a link marks it as whole.
    ln -s "$environment.$$" "$environment"
  fi
fi
printf '%s\n' "$environment"
