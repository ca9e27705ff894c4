#!/usr/bin/env bash
# Proves that the core does not need the `paddle` plug-in: runs its quick tests, and starts a server,
# in a copy of this tree that lacks the plug-in's folder. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

python=$PWD/.venv/bin/python
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -a builder webapp galley_agent benchmarks tools tests docs pyproject.toml "$copy"
rm -r "$copy/builder/plugins/paddle"

cd "$copy"
# The copy must come before the installed tree, in the processes that tests start too.
PYTHONPATH=$copy "$python" -m pytest -q -p no:cacheprovider -m "no_paddle or not (server or slow)" "$@"
