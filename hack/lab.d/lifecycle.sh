# shellcheck shell=bash
# Starting, finding and ending one lab.

select_lab() {
  [[ $1 =~ ^[a-z0-9][a-z0-9-]{0,29}$ ]] || die "A lab's name is 1 to 30 lower-case letters, digits and dashes, not '$1'."
  name=$1
  state=$cache/labs/$name
  read_families
}

# The lock is on a directory that outlives the lab, so `down` can remove everything else.
lock_lab() {
  mkdir -p "$cache/locks"
  exec 9>"$cache/locks/$name"
  flock --nonblock 9 && return
  say "Waiting for another command on the lab '$name'"
  flock 9
}

# lab_pid RECORD [PROC_DIRECTORY]: prints the PID if that very process is still alive.
lab_pid() {
  local pid started stat
  {
    read -r pid started <"$state/$1.pid" && read -ra stat <"${2:-/proc}/$pid/stat"
  } 2>/dev/null || return
  [[ ${stat[21]} == "$started" && ${stat[2]} != Z ]] && echo "$pid"
}

lab_running() { [[ -e $state/started ]] && lab_pid init >/dev/null; }
need_lab() { lab_running || die "The lab '$name' is not up; start it with: hack/lab up --name $name"; }

in_lab() { nsenter --target "$(lab_pid init)" --net "$@"; }
kube() { in_lab "$tools/kubectl" --kubeconfig "$state/kubeconfig" --cache-dir "$state/kubectl-cache" "$@"; }

# kubeconfig_for FILE USER [GROUP]
kubeconfig_for() {
  "$tools/kubeadm" kubeconfig user --config "$state/pki/kubeadm.yaml" --client-name "$2" ${3:+--org "$3"} >"$1"
}

create_pki() {
  local pki=$state/pki
  render "$parts/config/kubeadm.yaml" "ADDRESS=$(primary router_ip)" "VERSION=v${options[kubernetes]}" "PKI=$pki" \
    "SERVICE_CIDR=$(all_families service_cidr)" "DNS_DOMAIN=${options[dns-domain]}" >"$pki/kubeadm.yaml"
  quietly "$tools/kubeadm" init phase certs all --config "$pki/kubeadm.yaml"
  kubeconfig_for "$state/kubeconfig" lab-admin system:masters
  kubeconfig_for "$pki/controller-manager.conf" system:kube-controller-manager
  kubeconfig_for "$pki/scheduler.conf" system:kube-scheduler
  kubeconfig_for "$pki/kube-proxy.conf" system:kube-proxy
  chmod 600 "$state/kubeconfig"
}

start_lab() {
  local option scope=()
  say "Starting the lab '$name'; its logs are in $state/logs"
  mkdir -p "$state"/{logs,options,pki,volumes}
  chmod 700 "$state"
  for option in "${!options[@]}"; do echo "${options[$option]}" >"$state/options/$option"; done
  read_families
  create_pki
  create_exec_environment
  ln -s "$nodejs/bin/node" "$state/node"
  ln -s "$coredns/coredns" "$state/coredns"
  # Relative, because a node sees the cache at another path.
  ln -sr "$add_ons/kube-router" "$state/kube-router"
  # A copy, so that the checkout may change or go while the lab runs.
  cp -r "$parts" "$state/boot"

  # Under systemd, the v2 tree is not ours to write to unless a part of it is delegated.
  if cgroup_v2 && [[ -d /run/systemd/system ]]; then
    scope=(systemd-run --quiet --collect --scope --unit "capn-lab-$name-$$" --property Delegate=yes)
  fi
  env -i -C / "PATH=$tools:/usr/sbin:/usr/bin:/sbin:/bin" "CAPN_LAB_CACHE=$cache" KUBECACHEDIR=/run/kubectl \
    "GOGC=${GOGC:-100}" "CAPN_LAB_POLICY_PAUSE=${CAPN_LAB_POLICY_PAUSE:-}" \
    setsid --fork "${scope[@]}" "$state/boot/boot" keeper </dev/null &>"$state/logs/boot.log" 9>&-

  await 60 "the lab's namespaces; see $state/logs" started_or_dead test -e "$state/listening"
  if ! lab_pid init >/dev/null; then
    cat "$state/logs/boot.log" >&2
    die "The lab could not set up its namespaces."
  fi
  touch "$state/started"
}

started_or_dead() { "$@" || { [[ -s $state/keeper.pid ]] && ! lab_pid keeper; }; }

lab_healthy() {
  lab_running && (await 20 "the API server" kube get --raw /readyz --request-timeout 5s) 2>/dev/null
}

# end_exec_commands NETWORK_NAMESPACE
# Commands of `exec` share only the lab's network, so they would outlive it. Those that this one runs under are spared.
end_exec_commands() {
  local process pid=$$ spared=" "
  while ((pid > 1)); do
    spared+="$pid "
    pid=$(awk '$1 == "PPid:" { print $2 }' "/proc/$pid/status")
  done
  for process in /proc/[0-9]*; do
    if [[ $process/ns/net -ef $1 && $spared != *" ${process#/proc/} "* ]]; then
      kill -KILL "${process#/proc/}" 2>/dev/null || true
    fi
  done
}

lab_ended() { ! lab_pid init && ! lab_pid keeper; }
lab_cgroups_removed() { [[ ! -e $state/cgroups ]] || remove_cgroups <"$state/cgroups"; }

stop_lab() {
  local init
  [[ -e $state ]] || return 0
  if init=$(lab_pid init); then
    # The open file names the network after the lab's own processes have gone.
    {
      kill -KILL "$init"
      # A lab that is still starting may not have left the machine's network yet.
      if [[ -e $state/started && ! /proc/self/fd/6 -ef /proc/self/ns/net ]]; then end_exec_commands /proc/self/fd/6; fi
    } 6<"/proc/$init/ns/net"
  fi
  await 120 "the lab's processes to end" lab_ended
  await 60 "the lab's cgroups to empty" lab_cgroups_removed
  rm -rf --one-file-system "$state"
}
