# shellcheck shell=bash
# Cluster API core, installed by clusterctl from a local repository.

lab_clusterctl() { KUBECONFIG=$state/kubeconfig in_lab "$state/bin/clusterctl" "$@"; }

configure_clusterctl() {
  mkdir -p "$state/config/cluster-api"
  render "$parts/config/clusterctl.yaml" "REPOSITORY=$state/repository" "CORE_VERSION=$(capi_version)" \
    >"$state/config/cluster-api/clusterctl.yaml"
}

# Does cert-manager's work ahead of time: a serving certificate, and its copy in every webhook's client configuration.
create_core_repository() {
  local dir host=capi-webhook-service.capi-system.svc
  local cert=$state/pki/capi-webhook.crt key=$state/pki/capi-webhook.key
  [[ -e $cert ]] || quietly openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 \
    -subj "/CN=$host" -addext "subjectAltName=DNS:$host" -keyout "$key" -out "$cert"
  dir=$state/repository/cluster-api/$(capi_version)
  mkdir -p "$dir"
  cp "$tools/core-metadata.yaml" "$dir/metadata.yaml"
  awk -v bundle="$(base64 -w0 "$cert")" '
    previous == "clientConfig:" && $1 == "service:" { line = $0; sub(/service:/, "caBundle: " bundle, line); print line }
    { previous = $1; print }
  ' "$tools/core-components.yaml" >"$dir/core-components.yaml"
  kube create namespace capi-system --dry-run=client -o yaml | apply
  apply <"$parts/manifests/core-requests.yaml"
  kube -n capi-system create secret tls capi-webhook-service-cert --cert "$cert" --key "$key" --dry-run=client -o yaml | apply
}

install_core() {
  configure_clusterctl
  # clusterctl writes this record last.
  kube -n capi-system get providers.clusterctl.cluster.x-k8s.io cluster-api &>/dev/null && return
  say "Installing Cluster API $(capi_version)"
  apply <"$parts/manifests/cert-manager-kinds.yaml"
  create_core_repository
  await 30 "the cert-manager kinds" kube wait --for condition=Established -f "$parts/manifests/cert-manager-kinds.yaml"
  # Not in the configuration, which `capn install` reads too: that has to turn it on by itself.
  CLUSTER_TOPOLOGY=true quietly lab_clusterctl init --core "cluster-api:$(capi_version)" --bootstrap - --control-plane -
}

# A ready pod is not enough: kube-proxy has to have heard of it too.
core_webhooks_answer() {
  kube create --dry-run=server -f - <<<'{"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster",
    "metadata": {"generateName": "probe-", "namespace": "capi-system"},
    "spec": {"infrastructureRef": {"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": "Probe", "name": "probe"}}}'
}
