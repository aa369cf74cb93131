# shellcheck shell=bash
# The address plan. Functions take the IP family, 4 or 6, first.

# shellcheck disable=SC2034 # As many as the IPv4 pod range has room for; only `hack/lab` reads it.
max_nodes=16

# by_family FAMILY FOR_4 FOR_6
by_family() { if (($1 == 4)); then echo "$2"; else echo "$3"; fi; }

link_prefix() { by_family "$1" 24 64; }
router_ip() { by_family "$1" 10.99.0.1 fd00:99::1; }
registry_address() { by_family "$1" "$(router_ip 4):5000" "[$(router_ip 6)]:5000"; }
dns_ip() { by_family "$1" 10.96.0.10 fd00:96::a; }
service_cidr() { by_family "$1" 10.96.0.0/16 fd00:96::/112; }
load_balancer_cidr() { by_family "$1" 10.98.0.0/16 fd00:98::/112; }
cluster_cidr() { by_family "$1" 10.244.0.0/16 fd00:244::/48; }
node_ip() { by_family "$1" "10.99.0.$((10 + $2))" "fd00:99::$((10 + $2))"; }
node_pod_cidr() { by_family "$1" "10.244.$((16 * ($2 - 1))).0/20" "fd00:244:0:$2::/64"; }

node_name() { echo "node-$1"; }
node_zone() { if (($1 % 2)); then echo lab-a; else echo lab-b; fi; }

# Sets `families`, the primary one first, to those that the lab was started with.
read_families() {
  local option=ipv4
  [[ ! -e $state/options/ip-family ]] || option=$(<"$state/options/ip-family")
  case $option in
    ipv6) families=(6) ;;
    dual) families=(4 6) ;;
    dual-v6-first) families=(6 4) ;;
    *) families=(4) ;;
  esac
}

# primary FUNCTION [ARG...]
primary() { "$1" "${families[0]}" "${@:2}"; }

# all_families FUNCTION [ARG...]: joins the answers with commas, as Kubernetes' flags take them.
all_families() {
  local family list=
  for family in "${families[@]}"; do list+=,$("$1" "$family" "${@:2}"); done
  echo "${list#,}"
}
