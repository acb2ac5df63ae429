#!/usr/bin/env bash
# Gets the Neovims that the plugin is tested with, and checks the plugin's Lua.
#
#   scripts/neovim.sh install   install Neovim 0.10 and the newest release, if missing
#   scripts/neovim.sh lint      run StyLua, selene and the Lua language server
#
# Everything comes from conda-forge and goes under target/tools, or $JEV_LENS_TOOLS.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=${JEV_LENS_TOOLS:-$PWD/target/tools}

# provide DIRECTORY PROGRAM PACKAGE...
provide() {
  local prefix=$tools/$1 program=$2
  shift 2
  [[ -x $prefix/bin/$program ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "$program is missing from $prefix/bin. Install micromamba (https://mamba.readthedocs.io) and run this again." >&2
    exit 1
  fi
  echo "Installing $* in $prefix" >&2
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
}

install_neovims() {
  provide nvim-oldest nvim 'nvim=0.10'
  provide nvim-newest nvim nvim
}

lint() {
  install_neovims
  provide lua lua-language-server stylua selene lua-language-server
  local bin=$tools/lua/bin sources=(lua plugin benches/nvim.lua tests/integration/nvim)
  "$bin/stylua" --check "${sources[@]}"
  "$bin/selene" --quiet "${sources[@]}"
  # .luarc.json reads the editor's own type annotations from $VIMRUNTIME.
  VIMRUNTIME=$tools/nvim-newest/share/nvim/runtime "$bin/lua-language-server" \
    --check "$PWD" --checklevel Hint --logpath "$tools/lua/log" --metapath "$tools/lua/meta"
}

case ${1:-} in
  install) install_neovims ;;
  lint) lint ;;
  *)
    echo "usage: scripts/neovim.sh install|lint" >&2
    exit 2
    ;;
esac
