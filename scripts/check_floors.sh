#!/usr/bin/env bash
# Install the lowest declared version of every dependency, and use the product on those.
set -euo pipefail
checkout=$(git rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export AGQBENCH_CACHE_DIR="$scratch/cache"

"${PYTHON:-python3}" -m venv venv
venv/bin/python - "$checkout/pyproject.toml" >floors.txt <<'END'
import pathlib, sys, tomllib

for wanted in tomllib.loads(pathlib.Path(sys.argv[1]).read_text())["project"]["dependencies"]:
    print(wanted.partition(",")[0].replace(">=", "=="))
END
venv/bin/pip install --quiet --constraint floors.txt "$checkout" hypothesis openpyxl pytest

venv/bin/agqbench run quick
venv/bin/agqbench report >/dev/null
test -s results/quick/report.html
cd "$checkout"
"$scratch/venv/bin/pytest" -q -p no:cacheprovider tests/data tests/interview tests/loop
echo "The lowest declared versions work."
