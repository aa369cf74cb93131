# shellcheck shell=bash
# Stand-ins for the images that users pull: the same names, paths and users, around programs from the cache.

# Prints the text of a filler, and of the fillers that it calls.
functions_used_by() {
  local word
  declare -f "$1"
  for word in $(declare -f "$1" | grep -oE '[a-z_]+' | sort -u); do
    if [[ $word =~ _files$|^add_|^programs$ && $word != "$1" ]] && declare -F "$word" >/dev/null; then functions_used_by "$word"; fi
  done
}

# image NAME CONFIG_JSON FILLER [ARG...]
# Prints the path of a one-layer archive whose files `FILLER ROOT ARG...` has put in place.
image() {
  local dir name=${1##*/} recipe
  recipe=$(functions_used_by "$3" | digest)
  dir=$(cached "images/${name/:/-}" pack_image "$1" "$2" "$recipe" "${@:3}")
  echo "$dir/image.tar"
}

pack_image() {
  local dir=$1 name=$2 config=$3 layer
  say "Making the image $name"
  umask 022
  mkdir "$dir/root"
  "$5" "$dir/root" "${@:6}"
  tar -C "$dir/root" --sort name --mtime @0 --owner 0 --group 0 --numeric-owner -cf "$dir/layer.tar" .
  layer=$(openssl dgst -sha256 -r "$dir/layer.tar")
  jq -n --argjson config "$config" --arg layer "sha256:${layer%% *}" --arg machine "$(uname -m)" '{
    os: "linux",
    architecture: ({x86_64: "amd64", aarch64: "arm64"}[$machine] // $machine),
    config: ($config | .Env += ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"]),
    rootfs: {type: "layers", diff_ids: [$layer]},
    history: [{created: "1970-01-01T00:00:00Z", created_by: "hack/lab"}]
  }' >"$dir/config.json"
  jq -n --arg name "$name" '[{Config: "config.json", RepoTags: [$name], Layers: ["layer.tar"]}]' >"$dir/manifest.json"
  tar -C "$dir" --remove-files -cf "$dir/image.tar" manifest.json config.json layer.tar
  rm -rf "$dir/root"
}

# What a distroless image has.
add_base() {
  mkdir -p "$1"/{etc,root,home/nonroot,var/run}
  install -d -m 1777 "$1/tmp"
  printf '%s\n' root:x:0:0::/root:/bin/sh nonroot:x:65532:65532::/home/nonroot:/sbin/nologin \
    nobody:x:65534:65534::/nonexistent:/sbin/nologin >"$1/etc/passwd"
  printf '%s\n' root:x:0: nonroot:x:65532: nobody:x:65534: >"$1/etc/group"
  echo "hosts: files dns" >"$1/etc/nsswitch.conf"
}

# add_program ROOT SOURCE PATH: a program, with the loader and the libraries that it needs.
add_program() {
  local root=$1 source library
  source=$(realpath "$2")
  install -D "$source" "$root$3"
  # conda-forge's Go programs name a loader but no library, and then ldd prints neither.
  for library in /lib64/ld-linux-x86-64.so.2 /lib/ld-linux-aarch64.so.1; do
    if [[ -e $library ]] && grep -qaF "$library" < <(head -c 8192 "$source"); then
      install -D "$library" "$root$library"
    fi
  done
  while read -r library; do
    if [[ $library == "$cache"/* ]]; then
      # conda's programs look in ../lib.
      install -D "$library" "$root${3%/*/*}/lib/${library##*/}"
    else
      install -D "$library" "$root$library"
    fi
  done < <(ldd "$source" 2>/dev/null | sed -n 's/.* => \(\/.*\) (0x.*/\1/p')
}

# programs ROOT SOURCE PATH [SOURCE PATH...]
programs() {
  local root=$1
  add_base "$root"
  while shift && (($#)); do
    add_program "$root" "$1" "$2"
    shift
  done
}

busybox_files() {
  local applet
  programs "$1" /bin/busybox /bin/busybox
  for applet in $(/bin/busybox --list); do
    [[ $applet == busybox ]] || ln "$1/bin/busybox" "$1/bin/$applet"
  done
}

# alpine_files ROOT SOURCE PATH: a program beside a shell.
alpine_files() {
  busybox_files "$1"
  add_program "$@"
}

# The answer is kept, so that a version which is in the cache needs no network.
ask_conda_forge() {
  local answer
  need_micromamba
  answer=$(MAMBA_ROOT_PREFIX=$cache/mamba micromamba search --json --override-channels --channel conda-forge "$2") ||
    die "conda-forge cannot be asked for $2."
  if jq --exit-status '.result.pkgs | length > 0' <<<"$answer" >/dev/null; then touch "$1/found"; fi
}

# control_plane_programs VERSION: prints their directory. Those that conda-forge lacks are built from source.
control_plane_programs() {
  local answer server
  if [[ $1 != "$kubernetes_version" ]]; then
    answer=$(cached "conda/search-$1" ask_conda_forge "kubernetes-server=$1")
    if [[ ! -e $answer/found ]]; then
      kubernetes_programs "$1" k8s.io/kubernetes/cmd/kube-{apiserver,controller-manager,scheduler}
      return
    fi
  fi
  server=$(kubernetes_server "$1")
  echo "$server/bin"
}

control_plane_images() {
  local bin program
  bin=$(control_plane_programs "$1")
  for program in kube-{apiserver,controller-manager,scheduler}; do
    image "registry.k8s.io/$program:v$1" '{}' programs "$bin/$program" "/usr/local/bin/$program"
  done
}

# Like the real one, it reaps orphans and ends on SIGTERM.
pause_image() {
  image "$1" '{"Entrypoint": ["/pause", "-P"], "User": "65535:65535"}' programs "$(command -v catatonit)" /pause
}

etcd_image() {
  image "$1" '{"Cmd": ["/usr/local/bin/etcd"]}' programs "$tools/etcd" /usr/local/bin/etcd \
    "$tools/etcdctl" /usr/local/bin/etcdctl "$tools/etcdutl" /usr/local/bin/etcdutl
}

backup_images() {
  local restic rclone
  restic=$(restic)
  rclone=$(rclone)
  image docker.io/restic/restic:0.18.1 '{"Entrypoint": ["/usr/bin/restic"]}' alpine_files "$restic/bin/restic" /usr/bin/restic
  image docker.io/rclone/rclone:1.76.1 '{"Entrypoint": ["rclone"]}' alpine_files "$rclone/rclone" /usr/local/bin/rclone
}

base_images() {
  pause_image registry.k8s.io/pause:3.10.1
  image registry.k8s.io/coredns/coredns:v1.12.1 '{"Entrypoint": ["/coredns"], "User": "65532:65532"}' \
    programs "$coredns/coredns" /coredns
  image "$(capi_image)" '{"Entrypoint": ["/manager"], "User": "65532"}' programs "$tools/cluster-api" /manager
  image "$metrics_image" '{"Entrypoint": ["/metrics-server"], "User": "65534"}' \
    programs "$add_ons/metrics-server" /metrics-server
  image "registry.k8s.io/kubectl:v$kubernetes_version" '{"Entrypoint": ["kubectl"]}' \
    programs "$(node_env)/bin/kubectl" /usr/local/bin/kubectl
  image docker.io/library/busybox:1 '{"Cmd": ["sh"]}' busybox_files
  etcd_image registry.k8s.io/etcd:3.6.17-0
  backup_images
  control_plane_images "$kubernetes_version"
  control_plane_images "${options[kubernetes]}"
}

# node_ctr NODE_DIRECTORY ARG...: the socket's full path may be too long for a socket address.
node_ctr() { env -C "$1" ctr --address /proc/self/cwd/containerd.sock --namespace k8s.io "${@:2}"; }

# on_nodes FUNCTION: runs `FUNCTION NODE_DIRECTORY` for all running nodes at once.
on_nodes() {
  local index job jobs=() status=0
  for index in $(running_nodes); do
    "$1" "$state/nodes/$(node_name "$index")" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job" || status=$?; done
  return "$status"
}

import_archives() {
  local archive
  while read -r archive; do
    grep -qsxF "$archive" "$1/imported" && continue
    quietly node_ctr "$1" images import - <"$archive"
    echo "$archive" >>"$1/imported"
  done <"$state/images"
}

# The provider's builds share one OCI layout. A node is sent only the blobs that it lacks, which after an edit are small.
import_builds() {
  local layout=$state/builds held=$1/var/lib/containerd/io.containerd.content.v1.content blob files=(oci-layout index.json)
  if [[ ! -e $layout/index.json ]] || cmp -s "$layout/index.json" "$1/imported-builds"; then return; fi
  for blob in "$layout"/blobs/sha256/*; do
    blob=${blob#"$layout"/}
    [[ -e $held/$blob ]] || files+=("$blob")
  done
  tar -C "$layout" --blocking-factor 1 -c "${files[@]}" | quietly node_ctr "$1" images import -
  # Not named *.json: containerd would take it for a CNI configuration.
  cp "$layout/index.json" "$1/imported-builds"
}

# Another commit's lab may have imported its own build under the same tag. Ours then has to be imported again.
forget_other_builds() {
  local stem=${1%-*}- others list kept
  others=$(grep -sF "$stem" "$state/images" | grep -vxF "$1") || true
  [[ -n $others ]] || return 0
  for list in "$state/images" "$state"/nodes/*/imported; do
    kept=$(grep -vF "$stem" "$list")
    echo "$kept" >"$list"
  done
}

# Adds archives, one a line, to the lab's list, which is kept for nodes that come later. Then brings every node up to date.
import_images() {
  local archive
  while read -r archive; do
    forget_other_builds "$archive"
    grep -qsxF "$archive" "$state/images" || echo "$archive" >>"$state/images"
  done <<<"$1"
  on_nodes import_archives
  on_nodes import_builds
}
