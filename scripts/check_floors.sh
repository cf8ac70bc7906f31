#!/usr/bin/env bash
# Install the lowest declared version of every dependency, and use the product on those.
source "$(dirname "$0")/scratch_venv.sh"

venv/bin/python - "$checkout/pyproject.toml" >floors.txt <<'END'
import pathlib, sys, tomllib

for wanted in tomllib.loads(pathlib.Path(sys.argv[1]).read_text())["project"]["dependencies"]:
    print(wanted.partition(",")[0].replace(">=", "=="))
END
venv/bin/pip install --quiet --constraint floors.txt "$checkout" hypothesis openpyxl pytest

use_agqbench results
cd "$checkout"
"$scratch/venv/bin/pytest" -q -p no:cacheprovider tests/data tests/interview tests/loop
echo "The lowest declared versions work."
