# shellcheck shell=bash
# The address plan. The lab's own namespace is a router: it holds the control plane and the commands of `exec`, and a
# bridge joins it to one nested namespace for each node.

router_ip=10.99.0.1
node_prefix=24
service_cidr=10.96.0.0/16
dns_ip=10.96.0.10
load_balancer_cidr=10.98.0.0/16
# shellcheck disable=SC2034 # Only the nodes read it.
cluster_cidr=10.244.0.0/16

# shellcheck disable=SC2034 # As many as the pod range has room for; only `hack/lab` reads it.
max_nodes=16

node_name() { echo "node-$1"; }
node_ip() { echo "10.99.0.$((10 + $1))"; }
node_pod_cidr() { echo "10.244.$((16 * ($1 - 1))).0/20"; }
node_zone() { if (($1 % 2)); then echo lab-a; else echo lab-b; fi; }

# Runs in the lab's namespace.
create_router() {
  ip link set lo up
  # Fixed hardware addresses keep the neighbour caches true while nodes come and go.
  ip link add lab0 address 02:00:00:00:00:00 type bridge
  ip address add "$router_ip/$node_prefix" dev lab0
  ip link set lab0 up
  sysctl -qw net.ipv4.ip_forward=1 net.ipv4.conf.{all,lab0}.send_redirects=0

  # Kubernetes programs expect a default route. This one leads nowhere, and says so at once.
  ip link add void0 type veth peer name void1
  ip address add 192.0.2.2/30 dev void0
  ip link set void0 up
  ip link set void1 up
  ip route add default via 192.0.2.1
  iptables -A OUTPUT -o void0 -j REJECT --reject-with icmp-net-unreachable
  iptables -A FORWARD -o void0 -j REJECT --reject-with icmp-net-unreachable
}

# Prints the commands of `ip -batch` that send Service and load balancer traffic to this node.
service_routes() {
  local range
  for range in "$service_cidr" "$load_balancer_cidr"; do echo "route replace $range via $(node_ip "$1")"; done
}

# Runs in the lab's namespace, and leaves a network namespace named after the node.
create_node_network() {
  local node
  node=$(node_name "$1")
  ip netns add "$node"
  ip link add "$node" type veth peer name eth0 address "$(printf 02:00:00:00:00:%02x "$1")" netns "$node"
  ip link set "$node" master lab0 up
  ip route add "$(node_pod_cidr "$1")" via "$(node_ip "$1")"
  ip -n "$node" link set lo up
  ip -n "$node" address add "$(node_ip "$1")/$node_prefix" dev eth0
  ip -n "$node" link set eth0 up
  ip -n "$node" route add default via "$router_ip"
}

remove_node_network() {
  ip route delete "$(node_pod_cidr "$1")"
  ip link delete "$(node_name "$1")"
  ip netns delete "$(node_name "$1")"
}
