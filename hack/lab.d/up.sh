# shellcheck shell=bash
# `up`, step by step. Each step can be repeated, so a second run finishes what an interrupted one began.

declare -A options=([dns-domain]=cluster.local [nodes]=1)

apply() { quietly kube apply --server-side --force-conflicts -f -; }

pods_settled() {
  kube -n "$1" get pods -o json | jq --exit-status \
    'all(.items[]; .metadata.deletionTimestamp == null or all(.metadata.ownerReferences[]?; .kind != "ReplicaSet"))'
}

# Waits until every Deployment of a namespace runs its newest pods, and no others.
await_deployments() {
  if ! kube -n "$1" rollout status deployment --timeout "${2:-180}s" >/dev/null; then
    kube -n "$1" get pods >&2
    kube -n "$1" events --types Warning | tail -n 10 >&2
    kube -n "$1" logs --selector pod-template-hash --all-containers --prefix --tail 20 >&2 || true
    die "The Deployments in $1 did not become ready."
  fi
  await 90 "the old pods in $1 to go" pods_settled "$1"
}

# An option that is not given takes the running lab's value, so that a plain `up` refreshes any lab.
check_options() {
  local option running
  for option in "${!options[@]}"; do
    running=$(<"$state/options/$option")
    if [[ ${given[$option]:-$running} != "$running" ]]; then
      die "The lab '$name' runs with --$option $running; end it with 'hack/lab down --name $name', or use another --name."
    fi
    options[$option]=$running
  done
}

install_programs() {
  install_system_packages
  load_kernel_modules
  tools=$(tools)
  nodejs=$(nodejs)
  # Last on PATH, so it is used only where the caller has no Node.
  PATH=$PATH:$nodejs/bin
  install_node_modules
}

up() {
  local images option
  need_micromamba
  need_go
  lock_lab
  if lab_running; then check_options; fi
  for option in "${!given[@]}"; do options[$option]=${given[$option]}; done
  install_programs
  images=$(base_images)

  if ! lab_healthy; then
    [[ ! -e $state ]] || say "The lab '$name' is dead or half started; replacing it"
    stop_lab
    start_lab
  fi
  import_images "$images"
  await 120 "the API server; see $state/logs" kube get --raw /readyz
  render "$parts/manifests/coredns.yaml" "DNS_IP=$dns_ip" "DNS_DOMAIN=${options[dns-domain]}" | apply
  apply <"$parts/manifests/storage-class.yaml"
  install_core

  await_deployments kube-system
  await_deployments capi-system
  await 60 "Cluster API's webhooks" core_webhooks_answer
  say "The lab '$name' is up after $SECONDS s. Try: hack/lab exec --name $name -- kubectl get pods -A"
}

load() {
  local images
  [[ $1 =~ ^v?1\.[0-9]+\.[0-9]+$ ]] || die "'$1' is not a Kubernetes version such as v1.33.4."
  images=$(control_plane_images "${1#v}")
  lock_lab
  need_lab
  import_images "$images"
  say "The lab '$name' has the control-plane images of v${1#v}."
}
