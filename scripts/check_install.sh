#!/usr/bin/env bash
# Install the wheel, and then the last commit by its git URL, away from the checkout; use both.
set -euo pipefail
checkout=$(git rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export AGQBENCH_CACHE_DIR="$scratch/cache"

"${PYTHON:-python3}" -m build --outdir dist "$checkout" >build.log 2>&1 || { cat build.log; exit 1; }
"${PYTHON:-python3}" -m venv venv
venv/bin/pip install --quiet dist/*.whl
venv/bin/agqbench run quick
venv/bin/agqbench report >/dev/null
test -s results/quick/report.html

venv/bin/pip install --quiet --force-reinstall --no-deps "git+file://$checkout"
venv/bin/agqbench run quick --dataset vote --repeats 1 --out from-git
venv/bin/agqbench report from-git >/dev/null
test -s from-git/quick/report.html
echo "The wheel and the git install both work."
