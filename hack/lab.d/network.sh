# shellcheck shell=bash
# The links and routes. The lab's own namespace is a router: it holds the control plane and the commands of `exec`, and
# a bridge joins it to one nested namespace for each node.

# forwarding_settings FAMILY: prints the sysctls for the router or a node, to be set before it has links.
forwarding_settings() {
  if (($1 == 4)); then
    printf '%s\n' net.ipv4.ip_forward=1 net.ipv4.conf.{all,default}.send_redirects=0 net.bridge.bridge-nf-call-iptables=1
  else
    # Looking for duplicates would keep each new address unusable for a second or two.
    printf '%s\n' net.ipv6.conf.{all,default}.{disable_ipv6=0,accept_dad=0,forwarding=1} net.bridge.bridge-nf-call-ip6tables=1
  fi
}

iptables_for() { by_family "$1" iptables ip6tables; }

# Runs in the lab's namespace.
create_router() {
  local family chain
  for family in "${families[@]}"; do forwarding_settings "$family" | sysctl -qp -; done
  ip link set lo up
  # Fixed hardware addresses keep the neighbour caches true while nodes come and go.
  ip link add lab0 address 02:00:00:00:00:00 type bridge
  ip link add void0 type veth peer name void1
  ip link set lab0 up
  ip link set void0 up
  ip link set void1 up
  for family in "${families[@]}"; do
    ip address add "$(router_ip "$family")/$(link_prefix "$family")" dev lab0

    # Kubernetes programs expect a default route. This one leads nowhere, and says so at once.
    ip address add "$(by_family "$family" 192.0.2.2/30 2001:db8::2/64)" dev void0
    ip "-$family" route add default via "$(by_family "$family" 192.0.2.1 2001:db8::1)"
    for chain in OUTPUT FORWARD; do
      "$(iptables_for "$family")" -A "$chain" -o void0 -j REJECT \
        --reject-with "$(by_family "$family" icmp-net-unreachable icmp6-no-route)"
    done
  done
}

# Prints the commands of `ip -batch` that send Service and load balancer traffic to this node.
service_routes() {
  local family range
  for family in "${families[@]}"; do
    for range in "$(service_cidr "$family")" "$(load_balancer_cidr "$family")"; do
      echo "route replace $range via $(node_ip "$family" "$1")"
    done
  done
}

# Runs in the lab's namespace, and leaves a network namespace named after the node.
create_node_network() {
  local node family
  node=$(node_name "$1")
  ip netns add "$node"
  for family in "${families[@]}"; do forwarding_settings "$family" | ip netns exec "$node" sysctl -qp -; done
  ip link add "$node" type veth peer name eth0 address "$(printf 02:00:00:00:00:%02x "$1")" netns "$node"
  ip link set "$node" master lab0 up
  ip -n "$node" link set lo up
  ip -n "$node" link set eth0 up
  for family in "${families[@]}"; do
    ip route add "$(node_pod_cidr "$family" "$1")" via "$(node_ip "$family" "$1")"
    ip -n "$node" address add "$(node_ip "$family" "$1")/$(link_prefix "$family")" dev eth0
    ip -n "$node" "-$family" route add default via "$(router_ip "$family")"
  done
}

remove_node_network() {
  local family
  for family in "${families[@]}"; do ip route delete "$(node_pod_cidr "$family" "$1")"; done
  ip link delete "$(node_name "$1")"
  ip netns delete "$(node_name "$1")"
}
