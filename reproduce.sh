#!/usr/bin/env bash
# Finds or builds an environment, then hands over to the runner. See ./reproduce.sh --help.
set -euo pipefail
root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)

has_dependencies() {
    local modules="numba sklearn jupyterlab jupytext papermill ipywidgets matplotlib pandas pooch
                   latex2mathml openpyxl pyarrow"
    [ "${2:-}" != test ] || modules="$modules pytest nbval hypothesis playwright distributed"
    # shellcheck disable=SC2086
    "$1" -c 'import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))' \
        $modules 2>/dev/null
}

supported_python() {
    for candidate in python3 python3.13 python3.12 python3.11 python; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "reproduce.sh needs Python 3.11 or newer on PATH." >&2
    return 1
}

environment=${VIRTUAL_ENV:-${CONDA_PREFIX:-}}
if [ -z "$environment" ] || ! has_dependencies "$environment/bin/python" "${1:-}"; then
    environment=$root/.venv
    # The stamp is written last, so an install that was cut short starts again.
    wanted="$root $(cat "$root/constraints.txt" "$root/pyproject.toml" | cksum)"
    if [ "$(cat "$environment/stamp" 2>/dev/null)" != "$wanted" ]; then
        python=$(supported_python)
        echo "Setting up the pinned environment in .venv. This takes a few minutes, once." >&2
        "$python" -m venv "$environment"
        (cd "$root" && "$environment/bin/python" -m pip install --disable-pip-version-check \
            --quiet -c constraints.txt -e '.[notebooks,test]') >&2
        echo "$wanted" > "$environment/stamp"
    fi
fi

# The notebooks must run this checkout's code, on this environment's kernel.
export PATH=$environment/bin:$PATH PYTHONPATH=$root/src${PYTHONPATH:+:$PYTHONPATH}
export JUPYTER_PREFER_ENV_PATH=1 NEURALDENSITY_ROOT=$root
exec "$environment/bin/python" -P -m neuraldensity.companion.runner "$@"
