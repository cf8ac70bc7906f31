# Sourced by the install checks: go to a temporary folder that holds an empty virtual environment.
set -euo pipefail
checkout=$(git rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export AGQBENCH_CACHE_DIR="$scratch/cache"
unset PYTHONPATH
"${PYTHON:-python3}" -m venv venv

# use_agqbench FOLDER [OPTION]...: run an experiment, report on it, and answer on the page.
use_agqbench() {
    venv/bin/agqbench run quick --out "$@"
    venv/bin/agqbench report "$1" >/dev/null
    test -s "$1/quick/report.html"
    venv/bin/python -I "$checkout/scripts/check_page.py" "$1"
}
