#!/usr/bin/env bash
# Proves that the core does not need the `paddle` plug-in: runs the quick tests, and starts a server,
# in a copy of this tree that lacks the plug-in's folder. Arguments go to pytest; with none, all tests are chosen from.
set -euo pipefail
cd "$(dirname "$0")/.."

python=$PWD/.venv/bin/python
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
tar --create --exclude={.git,.venv,node_modules,.*_cache,.hypothesis,./build} . | tar --extract --directory "$copy"
rm -r "$copy/builder/plugins/paddle"

cd "$copy"
# The copy must come before the installed tree, in the processes that tests start too.
PYTHONPATH=$copy "$python" -m pytest -q -p no:cacheprovider -m "no_paddle or not (server or slow)" "$@"
