# shellcheck shell=bash
# Running a command in the lab's network, and finding the way back out.

create_exec_environment() {
  mkdir -p "$state/bin" "$state/etc"
  ln -s -t "$state/bin" "$tools"/{kubectl,kubeadm,helm}
  # clusterctl has no variable of its own for its configuration, and the caller's XDG_CONFIG_HOME has to stay as it is.
  printf '#!/usr/bin/env bash\nXDG_CONFIG_HOME=%q exec %q "$@"\n' "$state/config" "$tools/clusterctl" >"$state/bin/clusterctl"
  chmod +x "$state/bin/clusterctl"
  printf 'nameserver %s\nsearch %s\noptions ndots:5\n' "$(primary dns_ip)" "${options[dns-domain]}" >"$state/etc/resolv.conf"
  # systemd-resolved would answer from outside the lab.
  { grep -sv '^hosts:' /etc/nsswitch.conf || true; echo "hosts: files dns"; } >"$state/etc/nsswitch.conf"
}

exec_in_lab() {
  local init direct
  init=$(lab_pid init)
  CAPN_LAB_OUTSIDE=$(lab_pid keeper || true)
  export CAPN_LAB=$name CAPN_LAB_CACHE=$cache CAPN_LAB_OUTSIDE CAPN_LAB_AUDIT_LOG=$state/logs/audit.log
  export KUBECONFIG=$state/kubeconfig KUBECACHEDIR=$state/kubectl-cache PATH=$state/bin:$PATH
  export CAPN_CLUSTERCTL_CONFIG=$state/config/cluster-api/clusterctl.yaml
  # No proxy can be reached from in there.
  for direct in {http,https,all}_proxy; do unset "$direct" "${direct^^}"; done
  # shellcheck disable=SC2016 # The inner shell expands these.
  exec nsenter --target "$init" --net unshare --mount --propagation slave bash -ec '
    for file in resolv.conf nsswitch.conf; do
      [[ ! -e /etc/$file ]] || mount --bind "$1/etc/$file" "/etc/$file"
    done
    exec -- "${@:2}"' lab "$state" "$@"
}

# Under `exec` nothing can be downloaded, so the lab's other commands start again where the lab itself was started.
leave_lab() {
  local outside=${CAPN_LAB_OUTSIDE:-}
  unset CAPN_LAB_OUTSIDE
  if [[ -n $outside ]] && grep -qsaF "$cache/labs/" "/proc/$outside/cmdline"; then
    exec nsenter --target "$outside" --net --mount env -C "$PWD" "$self" "$@"
  fi
}
