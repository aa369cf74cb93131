# shellcheck shell=bash
# The checks of `make check` whose programs npm does not have. Nothing here needs root.

shellcheck_env() { conda_env shellcheck=0.11.0; }

lint_scripts() {
  local env
  env=$(shellcheck_env)
  # The parts share variables, so each is checked as a piece of the programs that source it.
  "$env/bin/shellcheck" --external-sources --check-sourced "$self" "$parts"/{boot,kube-router/{iptables-restore,ipv6/*}} "$repo"/hack/{conformance,demo,readme-commands,test}
}

lint_workflows() {
  local actionlint shellcheck
  actionlint=$(conda_env actionlint=1.7.12)
  shellcheck=$(shellcheck_env)
  # Without a ShellCheck, it would pass over the workflows' scripts in silence.
  env -C "$repo" "$actionlint/bin/actionlint" -shellcheck "$shellcheck/bin/shellcheck"
}

# conda-forge's prometheus has no promtool, and compiling it takes longer than all other checks together.
# The package is only unpacked, since installing it can start a server. Lists of our own spare us root.
unpack_promtool() {
  local dir=$1 package=promtool
  local apart=(-o "Dir::State::Lists=$dir/apt/lists" -o "Dir::Cache=$dir/apt/cache")
  say "Unpacking promtool from apt into $dir"
  mkdir -p "$dir"/apt/{lists,cache/archives}/partial
  quietly apt-get "${apart[@]}" update
  # Older releases have it in the server's package.
  [[ $(apt-cache "${apart[@]}" show promtool 2>/dev/null) ]] || package=prometheus
  quietly env -C "$dir/apt" apt-get "${apart[@]}" download "$package"
  dpkg-deb --fsys-tarfile "$dir"/apt/*.deb | tar -x -C "$dir" --strip-components 3 ./usr/bin/promtool
  rm -rf "$dir/apt"
}

lint_monitoring() {
  local dir
  if ! command -v promtool >/dev/null; then
    if ! command -v apt-get >/dev/null; then
      say "Skipped promtool: it is not on PATH, and there is no apt to get it from."
      return
    fi
    dir=$(cached tools/promtool unpack_promtool)
    PATH=$dir:$PATH
  fi
  env -C "$repo" node_modules/.bin/tsx hack/monitoring/check.ts
}
