#!/bin/sh
# python-tools.sh TOOL [ARGUMENT...]: runs pytest, ruff or mypy, installing them and what the tests import if need be.
here=$(dirname "$0")
. "$here/common.sh"

checks=$("$here/conda-env.sh" checks)
requirements=$here/../runtimes/python/tests/requirements.txt
cmp -s "$requirements" "$checks/installed-requirements.txt" || (
  lock "$checks/requirements.lock"
  say "Installing the packages that the Python tests import"
  quietly "$checks/bin/python3" -m pip install --only-binary :all: -r "$requirements"
  cp "$requirements" "$checks/installed-requirements.txt"
)
exec "$checks/bin/python3" -m "$@"
