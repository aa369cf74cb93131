# shellcheck shell=bash
# The programs that go into the cache. Nothing here needs root.

# The newest that conda-forge has. It is the version of the tests' tenants, and by default of the host.
kubernetes_version=1.34.3
declare -A capi_modules=([1.13]=$repo/hack/tools [1.14]=$parts/cluster-api-1.14)
metrics_image=registry.k8s.io/metrics-server/metrics-server:v0.8.1

need_micromamba() { need micromamba "see https://mamba.readthedocs.io"; }
need_go() { need go "see https://go.dev/doc/install"; }

# conda_env PACKAGE=VERSION...
conda_env() { cached "conda/${1/=/-}" create_conda_env "$@"; }

create_conda_env() {
  local dir=$1
  shift
  need_micromamba
  say "Installing $* from conda-forge into $dir"
  rmdir "$dir"
  MAMBA_ROOT_PREFIX=$cache/mamba quietly micromamba create --yes --prefix "$dir" \
    --override-channels --channel conda-forge "$@"
}

kubernetes_server() { conda_env "kubernetes-server=$1"; }
node_env() { conda_env kubernetes-{node,client}="$kubernetes_version" kubernetes-helm=4.2.0 runc=1.4.1; }
seaweedfs() { conda_env seaweedfs=4.18; }
restic() { conda_env restic=0.18.1; }
nodejs() { conda_env nodejs=24.16.0; }

# go_tools NAME MODULE_DIRECTORY [LDFLAGS]
go_tools() {
  # The builder is given no path, so that all clones share one result.
  cd "$2" || return
  cached "go/$1" compile_go_tools "$1" "${3:-}" "$(cat ./* | digest)"
}

compile_go_tools() {
  need_go
  say "Compiling $2 into $1 (some minutes, the first time)"
  CGO_ENABLED=0 GOWORK=off GOBIN=$1 quietly go install -trimpath -ldflags "-s -w $3" tool
}

# Prints where the source of a module that the current go.mod requires has been unpacked.
go_module() {
  need_go
  GOWORK=off quietly go mod download "$1"
  GOWORK=off go list -m -f '{{.Dir}}' "$1"
}

add_ons() { go_tools add-ons "$parts/add-ons"; }
coredns() { go_tools coredns "$parts/coredns"; }
csi() { go_tools csi "$parts/csi"; }
rclone() { go_tools rclone "$parts/rclone"; }

copy_snapshot_crds() {
  local source
  source=$(cd "$parts/csi" && go_module github.com/kubernetes-csi/external-snapshotter/client/v8)
  install -m 644 -t "$1" "$source"/config/crd/snapshot.storage.k8s.io_*.yaml
}

policy_engine() {
  cd "$parts/policy-engine" || return
  cached go/policy-engine compile_go_tools policy-engine '' "$(cat go.mod go.sum main.go | digest)"
}

capi_module() { echo "${capi_modules[${options[cluster-api]}]}"; }
capi_version() { awk '$1 == "sigs.k8s.io/cluster-api" && $2 ~ /^v/ { print $2 }' "$(capi_module)/go.mod"; }
capi_image() { echo "registry.k8s.io/cluster-api/cluster-api-controller:$(capi_version)"; }

# The version that a release stamps into its programs.
capi_ldflags() {
  local stamp="-X sigs.k8s.io/cluster-api/version" major minor
  IFS=. read -r major minor <<<"${options[cluster-api]}"
  echo "$stamp.gitVersion=$(capi_version) $stamp.gitMajor=$major $stamp.gitMinor=$minor $stamp.gitTreeState=clean"
}

# Makes the two files of a Cluster API release, the way its Makefile does.
render_core() {
  local dir=$1 image=$2 kustomize source
  kustomize=$(conda_env kustomize=5.8.1)
  source=$(cd "$(capi_module)" && go_module sigs.k8s.io/cluster-api)
  # From 1.14, the core provider has a folder of its own.
  "$kustomize/bin/kustomize" build "$(find "$source" -regex "$source\(/core\)?/config/default")" |
    sed -e "s|image: .*/cluster-api-controller:.*|image: $image|" \
      -e 's|imagePullPolicy: Always|imagePullPolicy: IfNotPresent|' >"$dir/core-components.yaml"
  install -m 644 "$source/metadata.yaml" "$dir/core-metadata.yaml"
}

# Prints the one directory that holds all of the programs.
tools() {
  local server rest node runtime='' etcd capi core csi crds
  server=$(control_plane_programs "${options[kubernetes]}")
  rest=$(node_env)
  node=$rest/bin
  if [[ ${options[kubernetes]} != "$kubernetes_version" ]]; then
    node=$(kubernetes_programs "${options[kubernetes]}" k8s.io/kubernetes/cmd/{kubelet,kube-proxy,kubeadm,kubectl})
    # Debian's is too old for a newer kubelet, and has no image volumes.
    runtime=$(go_tools containerd "$parts/containerd")
  fi
  etcd=$(go_tools etcd "$parts/etcd")
  capi=$(go_tools "cluster-api-$(capi_version)" "$(capi_module)" "$(capi_ldflags)")
  core=$(cached "manifests/cluster-api-$(capi_version)" render_core "$(capi_image)")
  csi=$(csi)
  crds=$(cached manifests/snapshots copy_snapshot_crds "${csi##*/}")
  cached tools/bin link_tools "$server" "$node" "$rest" "$etcd" "$capi" "$core" "$csi" "$crds" "$runtime"
}

# The links are relative because a node sees the cache at another path.
link_tools() {
  local dir=$1 server=$2 node=$3 rest=$4 etcd=$5 capi=$6 core=$7 csi=$8 crds=$9 runtime=${10}
  ln -sr -t "$dir" "$server"/kube-{apiserver,controller-manager,scheduler} \
    "$node"/{kubelet,kube-proxy,kubeadm,kubectl} "$rest"/bin/{helm,runc} \
    "$etcd"/{etcdctl,etcdutl} "$capi/clusterctl" "$core"/core-{components,metadata}.yaml \
    "$csi"/{snapshot-controller,csi-node} ${runtime:+"$runtime"/*}
  ln -sr "$(find "$capi" -name cluster-api -o -name core)" "$dir/cluster-api"
  ln -sr "$crds" "$dir/snapshot-crds"
  ln -sr "$etcd/server" "$dir/etcd"
}
