# shellcheck shell=bash
# Sourced by the other scripts, from the root of the checkout: gets the tools that they need.

tools=${JEV_LENS_TOOLS:-$PWD/target/tools}

fail() {
  echo "$*" >&2
  exit 1
}

# system_packages PROGRAM:DEBIAN_PACKAGE...
# Installs what is missing only when already root; anyone else is told what to install.
system_packages() {
  local pair missing=()
  for pair; do
    PATH=$PATH:/usr/sbin:/sbin command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
    fail "Install these system packages (Debian's names), then run this again: ${missing[*]}"
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# from_registry npm|conda FOLDER PACKAGE...
# Installs the packages in $tools/FOLDER, unless exactly these are there already.
from_registry() {
  local registry=$1 prefix=$tools/$2
  shift 2
  [[ -f $prefix/installed && $(<"$prefix/installed") == "$*" ]] && return
  echo "Installing $* in $prefix" >&2
  rm -rf "$prefix"
  if [[ $registry == npm ]]; then
    system_packages npm:npm
    npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --loglevel error "$@"
  else
    command -v micromamba >/dev/null || fail "Install micromamba, then run this again."
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
  fi
  echo "$*" >"$prefix/installed"
}
