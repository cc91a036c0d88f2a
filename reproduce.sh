#!/usr/bin/env bash
# Finds or builds an environment, then hands over to the runner. See ./reproduce.sh --help.
set -euo pipefail
root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)

has_dependencies() {
    local modules="numba sklearn jupyterlab jupytext papermill ipywidgets matplotlib pandas pooch
                   latex2mathml openpyxl pyarrow clevercsv getdist"
    [ "${2:-}" != test ] || modules="$modules pytest nbval hypothesis playwright distributed"
    # shellcheck disable=SC2086
    "$1" -c 'import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))' \
        $modules 2>/dev/null
}

stop() {
    printf '%s\n' "$@" >&2
    exit 1
}

# Whether every version in constraints.txt has a wheel for this Python.
is_supported() {
    local probe='import platform as p; print(p.python_version(), p.system(), p.machine())'
    case $("$1" -c "$probe" 2>/dev/null) in
        *" Darwin x86_64") return 1 ;;
        3.1[1-4].*) return 0 ;;
        *) return 1 ;;
    esac
}

supported_python() {
    for candidate in python3 python3.14 python3.13 python3.12 python3.11 python; do
        if is_supported "$candidate"; then
            echo "$candidate"
            return
        fi
    done
    if [ "$(uname -sm)" = "Darwin x86_64" ]; then
        stop "The pinned versions have no builds for Intel Macs. Use conda, then try again:" \
            "    conda create -n neuraldensity -c conda-forge python=3.12 numba jupyterlab" \
            "    conda activate neuraldensity" \
            "    pip install --prefer-binary -e '${root}[notebooks,test]'"
    fi
    stop "The pinned versions need Python 3.11 to 3.14. Install one, or use conda, then try again:" \
        "    conda env create -f '$root/environment.yml'" \
        "    conda activate neuraldensity"
}

case $(uname -s) in
    MINGW* | MSYS* | CYGWIN*)
        stop "reproduce.sh does not work in Git Bash, MSYS or Cygwin. Use WSL: run 'wsl --install'" \
            "in PowerShell, and then clone the project and run this script inside WSL."
        ;;
esac

environment=${VIRTUAL_ENV:-${CONDA_PREFIX:-}}
if [ -z "$environment" ] || ! has_dependencies "$environment/bin/python" "${1:-}"; then
    environment=$root/.venv
    # The stamp is written last, so an install that was cut short starts again.
    wanted="$root $(cat "$root/constraints.txt" "$root/pyproject.toml" | cksum)"
    if [ "$(cat "$environment/stamp" 2>/dev/null)" != "$wanted" ]; then
        if ! is_supported "$environment/bin/python" || [ ! -e "$environment/bin/pip" ]; then
            python=$(supported_python)
            "$python" -m venv --clear "$environment"
        fi
        echo "Setting up the pinned environment in .venv. This takes a few minutes, once." >&2
        (cd "$root" && "$environment/bin/python" -m pip install --disable-pip-version-check \
            --quiet -c constraints.txt -e '.[notebooks,test]') >&2
        echo "$wanted" > "$environment/stamp"
    fi
fi

# The notebooks must run this checkout's code, on this environment's kernel.
export PATH=$environment/bin:$PATH PYTHONPATH=$root/src${PYTHONPATH:+:$PYTHONPATH}
export JUPYTER_PREFER_ENV_PATH=1 NEURALDENSITY_ROOT=$root
if [ "${1:-}" = data ]; then  # the report needs no Jupyter, and starts sooner without it
    exec "$environment/bin/python" -P -c 'import sys; from neuraldensity.report.command import main
sys.exit(main(sys.argv[2:], prog="./reproduce.sh data"))' "$@"
fi
exec "$environment/bin/python" -P -m neuraldensity.companion.runner "$@"
