# shellcheck shell=bash
# `up`, step by step. Each step can be repeated, so a second run finishes what an interrupted one began.

declare -A options=([cluster-api]=1.13 [dns-domain]=cluster.local [ip-family]=ipv4 [kubernetes]=$kubernetes_version [nodes]=1)

apply() { quietly kube apply --server-side --force-conflicts -f -; }

pods_settled() {
  kube -n "$1" get pods -o json | jq --exit-status \
    'all(.items[]; .metadata.deletionTimestamp == null or all(.metadata.ownerReferences[]?; .kind != "ReplicaSet"))'
}

# Waits until every Deployment of these namespaces runs its newest pods, and no others.
await_deployments() {
  local namespace
  for namespace; do
    if ! kube -n "$namespace" rollout status deployment --timeout 120s >/dev/null; then
      kube -n "$namespace" get pods >&2
      kube -n "$namespace" events --types Warning | tail -n 10 >&2
      kube -n "$namespace" logs --selector pod-template-hash --all-containers --prefix --tail 20 >&2 || true
      die "The Deployments in $namespace did not become ready."
    fi
    await 90 "the old pods in $namespace to go" pods_settled "$namespace"
  done
}

# An option that is not given takes the running lab's value, so that a plain `up` refreshes any lab.
check_options() {
  local option running
  for option in "${!options[@]}"; do
    # A lab that is older than an option runs with its default.
    running=${options[$option]}
    [[ ! -e $state/options/$option ]] || running=$(<"$state/options/$option")
    if [[ $option == nodes ]]; then
      ((${given[nodes]:-$running} >= running)) ||
        die "The lab '$name' runs with --nodes $running, which can only be raised; see: hack/lab remove-node"
    elif [[ ${given[$option]:-$running} != "$running" ]]; then
      die "The lab '$name' runs with --$option $running; end it with 'hack/lab down --name $name', or use another --name."
    fi
    options[$option]=$running
  done
}

install_cloud() {
  # Some dependencies are CommonJS and call require.
  quietly "$repo/node_modules/.bin/esbuild" "$parts/cloud/main.ts" --bundle --platform=node --format=esm \
    --banner:js="import { createRequire as labRequire } from 'node:module'; const require = labRequire(import.meta.url);" \
    --outfile="$state/cloud.new"
  cmp -s "$state/cloud.new" "$state/cloud.mjs" || mv "$state/cloud.new" "$state/cloud.mjs"
}

install_programs() {
  install_system_packages
  load_kernel_modules
  tools=$(tools)
  add_ons=$(add_ons)
  coredns=$(coredns)
  nodejs=$(nodejs)
  # Last on PATH, so it is used only where the caller has no Node.
  PATH=$PATH:$nodejs/bin
  install_node_modules
}

install_add_ons() {
  await 120 "the API server; see $state/logs" kube get --raw /readyz
  render "$parts/manifests/coredns.yaml" "DNS_IP=$(primary dns_ip)" "DNS_DOMAIN=${options[dns-domain]}" | apply
  apply <"$parts/manifests/kubelet-access.yaml"
  apply <"$parts/manifests/storage-class.yaml"
  quietly kube apply --server-side --force-conflicts -f "$tools/snapshot-crds/"
  await 30 "the snapshot kinds" kube wait --for condition=Established -f "$tools/snapshot-crds/"
  apply <"$parts/manifests/csi-driver.yaml"
  render "$parts/manifests/metrics-server.yaml" "IMAGE=$metrics_image" | apply
  install_ingress
  install_core
  touch "$state/installed"
}

await_add_ons() {
  await_deployments kube-system capi-system traefik
  await 60 "Cluster API's webhooks" core_webhooks_answer
  await 60 "the metrics API" kube wait --for condition=Available apiservice/v1beta1.metrics.k8s.io
  await 30 "a load balancer address; see $state/logs/cloud.log" ingress_has_address
}

up() {
  local images option waiting
  need_micromamba
  need_go
  lock_lab
  if lab_running; then check_options; fi
  for option in "${!given[@]}"; do options[$option]=${given[$option]}; done
  install_programs
  images=$(base_images; ingress_image; prometheus_image)

  if ! lab_healthy; then
    [[ ! -e $state ]] || say "The lab '$name' is dead or half started; replacing it"
    stop_lab
    start_lab
  fi
  start_nodes
  import_images "$images"
  install_cloud
  if [[ ! -e $state/installed ]]; then install_add_ons; fi
  await_nodes
  await_add_ons 9>&- &
  waiting=$!
  if $with_provider; then install_provider; fi
  wait "$waiting"
  say "The lab '$name' is up after $SECONDS s. Try: hack/lab exec --name $name -- kubectl get pods -A"
}

load() {
  local images
  images=$(control_plane_images "${1#v}")
  lock_lab
  need_lab
  import_images "$images"
  say "The lab '$name' has the control-plane images of v${1#v}."
}

publish() {
  lock_lab
  need_lab
  install_programs
  publish_provider
}
