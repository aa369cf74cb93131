# shellcheck shell=bash
# Traefik, as both an ingress-nginx stand-in and a Gateway API implementation.

traefik_version=3.7.1
traefik_image=docker.io/library/traefik:v$traefik_version

ingress_image() {
  local env
  env=$(conda_env "traefik=$traefik_version")
  image "$traefik_image" '{"Entrypoint": ["/usr/local/bin/traefik"]}' programs "$env/bin/traefik" /usr/local/bin/traefik
}

# Only the module's files are wanted. In hack/tools/go.mod it would raise the libraries that Cluster API is built with.
fetch_gateway_api() {
  local dir=$1 version=$2 checksum=$3 module
  need_go
  say "Fetching the Gateway API $version CRDs as a Go module"
  module=$(GOWORK=off go -C "$dir" mod download -json "sigs.k8s.io/gateway-api@$version") || die "Go said: $module"
  [[ $(jq -r .Sum <<<"$module") == "$checksum" ]] || die "Gateway API $version does not have the checksum $checksum."
  install -m 644 -t "$dir" "$(jq -r .Dir <<<"$module")"/config/crd/standard/*.yaml
}

install_ingress() {
  local crds
  crds=$(cached manifests/gateway-api fetch_gateway_api v1.5.1 h1:RqVRIlkhLhUO8wOHKTLnTJA6o/1un4po4/6M1nRzdd0=)
  quietly kube apply --server-side --force-conflicts -f "$crds"
  await 30 "the Gateway API kinds" kube wait --for condition=Established crd/{gateways,gatewayclasses}.gateway.networking.k8s.io
  render "$parts/manifests/traefik.yaml" "IMAGE=$traefik_image" | apply
}

ingress_has_address() {
  [[ -n $(kube -n traefik get service traefik -o 'jsonpath={.status.loadBalancer.ingress}') ]]
}
