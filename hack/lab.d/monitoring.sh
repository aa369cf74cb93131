# shellcheck shell=bash
# Monitoring software, with its makers' own manifests, for tests to run on the host and in tenants.

prometheus_image() {
  local env
  env=$(conda_env prometheus=2.34.0)
  image docker.io/prom/prometheus:v2.34.0 '{"Entrypoint": ["/bin/prometheus"], "User": "65534"}' \
    programs "$env/bin/prometheus" /bin/prometheus
}

fetch_monitoring() {
  local dir=$1 version=$2 checksum=$3 module source kustomize
  need_go
  say "Fetching the examples of Prometheus $version as a Go module"
  module=$(GOWORK=off go -C "$dir" mod download -json "github.com/prometheus/prometheus@$version") || die "Go said: $module"
  [[ $(jq -r .Sum <<<"$module") == "$checksum" ]] || die "Prometheus $version does not have the checksum $checksum."
  install -m 644 -t "$dir" "$(jq -r .Dir <<<"$module")"/documentation/examples/{prometheus-kubernetes,rbac-setup}.yml
  kustomize=$(conda_env kustomize=5.8.1)
  source=$(cd "$parts/add-ons" && go_module sigs.k8s.io/metrics-server)
  quietly "$kustomize/bin/kustomize" build "$source/manifests/overlays/release" --output "$dir/metrics-server.yaml"
}

# Prints the directory of the manifests. The module's v0.35.0 is Prometheus 2.35, the oldest that is such a module.
monitoring() {
  cached "manifests/monitoring-${metrics_image##*:}" fetch_monitoring v0.35.0 h1:N93oX6BrJ2iP3UuE2Uz4Lt+5BkUpaFer3L9CbADzesc=
}
