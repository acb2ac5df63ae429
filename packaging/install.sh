#!/bin/sh
# Installs jev-lens from a release, after checking the archive against the release's checksums.
set -eu

usage="usage: sh install.sh [--from URL|FOLDER] [--to FOLDER]

  --from  where the release's files are; by default, where this script was published
  --to    where the binary goes; by default, ~/.local/bin"

# `scripts/bundle` fills this in.
published=''

fail() {
  echo "install.sh: $*" >&2
  exit 1
}

target() {
  case $(uname -m) in
    x86_64 | amd64) cpu=x86_64 ;;
    aarch64 | arm64) cpu=aarch64 ;;
    *) fail "there is no binary for $(uname -m); build one with cargo" ;;
  esac
  case $(uname -s) in
    Linux) echo "$cpu-unknown-linux-gnu" ;;
    Darwin) echo "$cpu-apple-darwin" ;;
    *) fail "jev-lens runs on Linux and macOS, and not on $(uname -s)" ;;
  esac
}

fetch() {
  case $from in
    http://* | https://*) curl --fail --silent --show-error --location --output "$work/$1" "$from/$1" ;;
    *) cp -- "$from/$1" "$work/$1" ;;
  esac || fail "cannot get $from/$1"
}

checksum() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# The work is in a function, so that a download of this script that is cut short does nothing.
main() {
  from=${published:-$(dirname -- "$0")}
  to=$HOME/.local/bin
  while [ $# -gt 0 ]; do
    case $1 in
      --from) from=${2:?$usage} ;;
      --to) to=${2:?$usage} ;;
      --help | -h) echo "$usage" && return ;;
      *) fail "$usage" ;;
    esac
    shift 2
  done

  target=$(target)
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  fetch SHA256SUMS
  line=$(grep -E "^[0-9a-f]{64}  jev-lens-v[0-9A-Za-z.+-]+-$target\.tar\.gz\$" "$work/SHA256SUMS") ||
    fail "$from has no archive for $target"
  archive=${line##* }
  fetch "$archive"
  [ "$(checksum <"$work/$archive")" = "${line%% *}" ] ||
    fail "$archive does not match its checksum, so nothing was installed"
  tar -xzf "$work/$archive" -C "$work"

  # It takes its place in one step, since a hook may be running the old one.
  mkdir -p -- "$to"
  staged=$to/.jev-lens-$$
  trap 'rm -rf "$work" "$staged"' EXIT
  cp -- "$work/${archive%.tar.gz}/jev-lens" "$staged"
  version=$("$staged" --version) || fail "the binary does not run on this system; build one with cargo"
  mv -f -- "$staged" "$to/jev-lens"

  echo "Installed $version as $to/jev-lens."
  case :$PATH: in
    *:"$to":*) echo "Next, run: jev-lens setup" ;;
    *) echo "Next, add $to to your PATH, and run: jev-lens setup" ;;
  esac
}

main "$@"
