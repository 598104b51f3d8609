# Sourced by each interop/*/run.sh. Programs are installed once, outside the checkout.
TOOLS="${SURELINE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/sureline-interop}"
mkdir -p "$TOOLS"

# conda_tool NAME PACKAGE…: installs from conda-forge into $TOOLS/NAME and puts it first on the PATH.
conda_tool() {
  local prefix="$TOOLS/$1"
  shift
  if [ "$(cat "$prefix/.installed" 2>/dev/null)" != "$*" ]; then
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2
    echo "$*" >"$prefix/.installed"
  fi
  PATH="$prefix/bin:$PATH"
}

current_node() { conda_tool node "nodejs>=24"; }

# python_tool NAME PACKAGE…: installs from PyPI into a virtual environment and sets SURELINE_PYTHON.
python_tool() {
  local prefix="$TOOLS/$1"
  shift
  [ -x "$prefix/bin/pip" ] || python3 -m venv "$prefix"
  "$prefix/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
  export SURELINE_PYTHON="$prefix/bin/python"
}

chromium_browser() {
  command -v chromium >/dev/null || (apt-get update -qq && apt-get install -qq --yes --no-install-recommends chromium fonts-dejavu-core) >/dev/null
}

npm_install() { npm ci --no-audit --no-fund --loglevel=error "$@" >&2; }
