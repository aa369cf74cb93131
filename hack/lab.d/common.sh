# shellcheck shell=bash
# Messages, waiting and the cache: what every other part uses.

cache=$(realpath -m "${CAPN_LAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/capn-lab}")

say() { printf 'lab: %s\n' "$*" >&2; }

die() {
  say "$*"
  exit 1
}

# need PROGRAM HINT
need() { command -v "$1" >/dev/null || die "The lab needs $1 on PATH: $2."; }
need_root() { ((EUID == 0)) || die "The lab needs root to make and enter its namespaces; run it with sudo."; }

digest() { sha256sum | cut -c1-12; }

# Runs a program and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  printf '%s\n' "$output" >&2
  die "This failed: $*"
}

# await SECONDS WHAT COMMAND...
await() {
  local limit=$1 what=$2 start=$SECONDS output
  shift 2
  until output=$("$@" 2>&1); do
    if ((SECONDS - start >= limit)); then
      [[ -z $output ]] || printf '%s\n' "$output" >&2
      die "Waited $limit s for $what."
    fi
    sleep 0.2
  done
}

# cached NAME BUILDER [ARG...]
# Prints a directory that `BUILDER DIRECTORY ARG...` has filled. The key covers the builder's text and its arguments.
# It builds in place, since a conda environment cannot be moved, and a marker tells finished from interrupted.
cached() {
  local name=$1 builder=$2 dir
  shift 2
  dir=$cache/$name-$({ declare -f "$builder" && echo "$*"; } | digest)
  if [[ ! -e $dir/.done ]]; then
    mkdir -p "${dir%/*}"
    (
      flock 8
      [[ ! -e $dir/.done ]] || exit 0
      rm -rf "$dir"
      mkdir "$dir"
      "$builder" "$dir" "$@" >&2
      touch "$dir/.done"
    ) 8>"$dir.lock"
  fi
  echo "$dir"
}

# render FILE NAME=VALUE...: prints the file with each @NAME@ replaced.
render() {
  local text pair
  text=$(<"$1")
  for pair in "${@:2}"; do text=${text//"@${pair%%=*}@"/"${pair#*=}"}; done
  printf '%s\n' "$text"
}
