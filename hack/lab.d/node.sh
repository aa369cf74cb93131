# shellcheck shell=bash
# One node. All of this runs inside the node's own namespaces.

# Where a node sees the cache, whose real path may be under one of the directories that the node replaces.
node_cache=/run/capn-lab

isolate_node() {
  local node=$1 dir setting file
  hostname "$node"
  mount_sys
  mount -t tmpfs tmpfs /run
  mkdir "$node_cache"
  mount --bind "$cache" "$node_cache"
  state=${state/#"$cache"/$node_cache}
  parts=${parts/#"$cache"/$node_cache}
  PATH=${PATH/#"$cache"/$node_cache}
  hash -r
  for dir in /var/lib /var/log; do
    mkdir -p "$state/nodes/$node$dir"
    mount --bind "$state/nodes/$node$dir" "$dir"
  done

  # The kubelet retunes the whole machine unless it finds the values that it wants.
  for dir in /proc/sys/kernel /proc/sys/vm; do mount --bind -o ro "$dir" "$dir"; done
  for setting in kernel/panic=10 kernel/panic_on_oops=1 vm/overcommit_memory=1; do
    file=$(mktemp -p /run)
    echo "${setting#*=}" >"$file"
    mount --bind "$file" "/proc/sys/${setting%=*}"
  done

  # It knows no registry's name, so a pull fails at once.
  printf 'nameserver %s\nsearch outside.test\n' "$(primary router_ip)" >/run/resolv.conf
  [[ ! -e /etc/resolv.conf ]] || mount --bind /run/resolv.conf /etc/resolv.conf

  mount --make-rshared /
}

# Made before the kubelet starts, because the pod range is ours to choose and not the controller manager's.
register_node() {
  render "$parts/manifests/node.yaml" "${@}" | kubectl --kubeconfig "$state/kubeconfig" apply -f -
}

cni_range() { printf '[{ "subnet": "%s" }]' "$(node_pod_cidr "$@")"; }

proxy_has_synced() {
  local family
  for family in "${families[@]}"; do
    "$(iptables_for "$family")" -t nat -S KUBE-POSTROUTING | grep -F MASQUERADE || return
  done
}

# kube-router, for its NetworkPolicy engine alone.
enforce_policies() {
  local family flags=(--enable-ipv4=false)
  for family in "${families[@]}"; do flags+=("--enable-ipv$family=true" "--service-cluster-ip-range=$(service_cidr "$family")"); done
  local -x PATH=$PATH
  [[ -z ${CAPN_LAB_POLICY_PAUSE:-} ]] || PATH=$parts/kube-router:$PATH
  [[ ${families[*]} != *6* ]] || PATH=$parts/kube-router/ipv6:$PATH
  "$state/kube-router" --run-firewall --run-router=false --run-service-proxy=false --enable-cni=false --health-port 0 \
    --kubeconfig "$state/kubeconfig" --hostname-override "$1" "${flags[@]}"
}

run_node() {
  local node dir values file
  node=$(node_name "$1")
  isolate_node "$node"
  dir=$state/nodes/$node
  values=(
    "NODE=$node" "DIR=$dir" "PKI=$state/pki" "REGISTRIES=$state/registries"
    "ZONE=$(node_zone "$1")" "POD_CIDR=$(primary node_pod_cidr "$1")"
    "POD_CIDRS=$(all_families node_pod_cidr "$1" | jq -cR 'split(",")')" "CNI_RANGES=$(all_families cni_range "$1")"
    "CLUSTER_CIDR=$(all_families cluster_cidr)" "DNS_IP=$(primary dns_ip)" "DNS_DOMAIN=$(<"$state/options/dns-domain")"
  )
  for file in containerd.toml cni.conflist kubelet.yaml kube-proxy.yaml; do
    render "$parts/config/$file" "${values[@]}" >"$dir/$file"
  done

  # cAdvisor looks only here, and would otherwise put no container's name on its series.
  mkdir -p /run/containerd
  ln -sf "$dir/containerd.sock" /run/containerd/containerd.sock
  supervise "$node-containerd" containerd --config "$dir/containerd.toml"
  await 120 "the API server" api_ready
  await 30 "the Node object" register_node "${values[@]}"
  supervise "$node-kubelet" kubelet --config "$dir/kubelet.yaml" --kubeconfig "$state/pki/$node.conf" \
    --node-ip "$(all_families node_ip "$1")"
  # kube-proxy reads the node's address once, and backs off while there is none.
  await 120 "the kubelet" kubectl --kubeconfig "$state/kubeconfig" wait "node/$node" \
    --for 'jsonpath={.status.addresses[0].address}'
  supervise "$node-csi" csi-node "$node" "$state/volumes"
  supervise "$node-kube-proxy" kube-proxy --config "$dir/kube-proxy.yaml"
  # kube-router writes back the whole filter table as it read it, which would undo kube-proxy's first sync.
  await 120 "kube-proxy" proxy_has_synced
  supervise "$node-kube-router" enforce_policies "$node"
}
