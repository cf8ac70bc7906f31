#!/usr/bin/env bash
# Install the wheel, and then the last commit by its git URL, away from the checkout; use both.
source "$(dirname "$0")/scratch_venv.sh"

"${PYTHON:-python3}" -m build --outdir dist "$checkout" >build.log 2>&1 || { cat build.log; exit 1; }
venv/bin/pip install --quiet dist/*.whl
use_agqbench from-wheel

venv/bin/pip install --quiet --force-reinstall --no-deps "git+file://$checkout"
use_agqbench from-git --dataset vote --repeats 1
echo "The wheel and the git install both work."
