#!/usr/bin/env bash
# Run inside a lab. Prints a Service's families and addresses in a new tenant and on the host, then what it answers,
# and then what the tenant's etcd answers to its pod.
set -euo pipefail

kubeconfig=$(mktemp)
trap 'rm -f "$kubeconfig"' EXIT
tenant() { kubectl --kubeconfig "$kubeconfig" "$@"; }
fetch() {
  local host=$1
  [[ $host != *:* ]] || host="[$host]"
  tenant exec web -- timeout 5 wget -qO- "http://$host:$2"
}
retry() { for _ in {1..120}; do "$@" && return || sleep 1; done; return 1; }

{
  clusterctl generate cluster demo --kubernetes-version v1.34.3 --worker-machine-count 1 | kubectl apply -f -
  kubectl wait cluster/demo --for condition=Available --timeout 240s
  clusterctl get kubeconfig demo >"$kubeconfig"
  retry tenant run web --image busybox:1 -- sh -c 'hostname >/index.html; exec httpd -f -p 8080 -h /'
  tenant expose pod web --port 8080 --overrides '{"spec": {"ipFamilyPolicy": "PreferDualStack"}}'
  tenant wait pod/web --for condition=Ready --timeout 180s
} >&2

workloads=$(kubectl get nestedcluster demo -o 'jsonpath={.status.workloadNamespace}')
tenant get service web -o 'jsonpath={.spec.ipFamilies} {.spec.clusterIPs}{"\n"}'
kubectl -n "$workloads" get services -l nested.cluster.x-k8s.io/namespace=default \
  -o 'jsonpath={.items[0].spec.ipFamilies} {.items[0].spec.clusterIPs}{"\n"}'
for address in web $(tenant get service web -o 'jsonpath={.spec.clusterIPs[*]}'); do
  retry fetch "$address" 8080/
done

isolation() { kubectl wait nestedcluster/demo --for "condition=NetworkIsolated=$1" --timeout 120s >&2; }
isolation True
for address in $(kubectl get pod demo-etcd-0 -o 'jsonpath={.status.podIPs[*].ip}'); do
  { fetch "$address" 2381/health 2>&1 || true; } | grep -o -e 'Connection refused' -e '"health"'
done

# To the manager, this is a host that enforces nothing for the last family.
[[ $address == *:* ]] && everyone=::/0 || everyone=0.0.0.0/0
kubectl create -f - >&2 <<EOF
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: open }
spec: { podSelector: {}, ingress: [{ from: [{ ipBlock: { cidr: "$everyone" } }] }] }
EOF
kubectl -n capn-system rollout restart deployment/capn-controller-manager >&2
isolation False
