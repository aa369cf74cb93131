# shellcheck shell=bash
# Adding and removing the nodes of a running lab, from outside it.

# node_pid INDEX: prints the node's first process, as the lab numbers it, if it is alive.
node_pid() { lab_pid "$(node_name "$1")" "/proc/$(lab_pid init)/root/proc"; }

# The lab removes this record last, when it has cleared up after the node.
node_ended() { [[ ! -e $state/$(node_name "$1").pid ]]; }

# Prints the index of each.
running_nodes() {
  local index
  for ((index = 1; index <= max_nodes; index++)); do
    if node_pid "$index" >/dev/null; then echo "$index"; fi
  done
}

# A node comes back as a new machine would, with nothing but its volumes.
forget_node() {
  await 90 "$(node_name "$1") to end; see $state/logs/boot.log" node_ended "$1"
  rm -rf --one-file-system "$state/nodes/$(node_name "$1")"
}

# kube-proxy on any node can serve the router. The routes move only when they must, since that cuts connections.
choose_gateway() {
  local running
  if [[ -e $state/gateway ]] && node_pid "$(<"$state/gateway")" >/dev/null; then return; fi
  mapfile -t running < <(running_nodes)
  service_routes "${running[0]}" | in_lab ip -batch -
  echo "${running[0]}" >"$state/gateway"
}

start_nodes() {
  local count=${options[nodes]} index node
  echo "$count" >"$state/options/nodes"
  for ((index = 1; index <= count; index++)); do
    node_pid "$index" >/dev/null && continue
    node=$(node_name "$index")
    say "Starting $node"
    forget_node "$index"
    mkdir -p "$state/nodes/$node"
    kubeconfig_for "$state/pki/$node.conf" "system:node:$node" system:nodes
    # Opened for reading too, so that it cannot block on a lab that has just died.
    echo "$index" 1<>"$state/node-requests"
  done
  for ((index = 1; index <= count; index++)); do
    node=$(node_name "$index")
    await 60 "containerd on $node; see $state/logs" test -S "$state/nodes/$node/containerd.sock"
  done
  choose_gateway
}

node_serves() {
  nsenter --target "$(lab_pid init)" --mount ip netns exec "$1" "$(primary iptables_for)" -t nat -S KUBE-SERVICES |
    grep -F default/kubernetes &&
    kube get node "$1" -o json | jq --exit-status '
      any(.status.conditions[]?; .type == "Ready" and .status == "True")
      and all(.spec.taints[]?; .key != "node.kubernetes.io/not-ready")'
}

await_nodes() {
  local index
  for index in $(running_nodes); do
    await 120 "$(node_name "$index") to be ready; see $state/logs" node_serves "$(node_name "$index")"
  done
}

remove_node() {
  local node=$1 index=${1#node-} pid namespace
  lock_lab
  need_lab
  if [[ ! $node =~ ^node-[1-9][0-9]?$ ]] || ((index > $(<"$state/options/nodes"))); then
    die "The lab '$name' has no node '$node'."
  fi
  [[ $(running_nodes) != "$index" ]] || die "$node is the last node of the lab '$name'; use 'hack/lab down --name $name'."
  tools=$(tools)
  if pid=$(node_pid "$index"); then nsenter --target "$(lab_pid init)" --pid kill -KILL "$pid"; fi
  forget_node "$index"
  choose_gateway
  quietly kube delete node "$node" --ignore-not-found
  # Kubernetes takes a minute to collect the pods. A test may want to see that of its own, but not of DNS or a webhook.
  for namespace in kube-system capi-system traefik capn-system; do
    quietly kube -n "$namespace" delete pods --field-selector "spec.nodeName=$node" --force
  done
  await_add_ons
  if [[ -n $(kube -n capn-system get deployments -o name) ]]; then await_deployments capn-system; fi
  say "The lab '$name' is without $node until the next 'up'."
}
