# shellcheck shell=bash
# The provider: its real Dockerfile over stand-in base images, and its real release, installed by clusterctl.

# What the Dockerfile's stages start from: a Node with npm and a shell, and a Node with nothing else.
build_base=docker.io/library/node:24-slim
runtime_base=gcr.io/distroless/nodejs24-debian13:nonroot

build_base_files() {
  busybox_files "$1"
  add_program "$1" "$2/bin/node" /usr/local/bin/node
  mkdir -p "$1"/usr/{bin,local/lib/node_modules}
  cp -r "$2/lib/node_modules/npm" "$1/usr/local/lib/node_modules"
  ln -s ../lib/node_modules/npm/bin/npm-cli.js "$1/usr/local/bin/npm"
  ln -s /bin/env "$1/usr/bin/env"
}

# The store is the lab's own. Its mounts are made in a namespace that ends with the command.
lab_buildah() {
  local driver=overlay
  # Overlays do not stack, and a container's root is often one.
  [[ $(stat -f -c %T "$cache") != overlayfs ]] || driver=vfs
  unshare --mount buildah --root "$store/root" --runroot "$store/run" --storage-driver "$driver" "$@"
}

add_base_images() {
  local archive
  [[ ! -e $store/ready ]] || return 0
  for archive; do quietly lab_buildah pull "docker-archive:$archive"; done
  touch "$store/ready"
}

# Prints a hash of all that the Dockerfile can read: .dockerignore excludes everything, then lets these paths back in.
provider_inputs() {
  local path paths=(Dockerfile .dockerignore)
  cd "$repo" || return
  while read -r path; do [[ ! -e $path ]] || paths+=("$path"); done < <(sed -n 's/^!//p' .dockerignore)
  find "${paths[@]}" -type f ! -name '*.test.ts' -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | digest
}

# Lends the build this machine's npm settings, download cache and certificate authorities. No layer keeps them.
npm_mounts() {
  local setting
  setting=$(npm config get cache)
  mkdir -p "$setting"
  echo "--volume=$setting:/root/.npm"
  setting=$(npm config get userconfig)
  [[ ! -f $setting ]] || echo "--volume=$setting:/root/.npmrc:ro"
  for setting in "$(npm config get cafile)" /etc/ssl/certs/ca-certificates.crt; do
    [[ ! -f $setting ]] || echo "--volume=$setting:$setting:ro"
  done | sort -u
}

# build_provider IMAGE
build_provider() {
  local build runtime store mounts
  build=$(image "$build_base" '{"Env": ["npm_config_prefer_offline=true",
    "NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt"]}' build_base_files "$nodejs")
  runtime=$(image "$runtime_base" '{"Entrypoint": ["/nodejs/bin/node"], "User": "65532"}' \
    programs "$nodejs/bin/node" /nodejs/bin/node)
  # Labs share the stores.
  flock 7
  # A store serves one set of dependencies. Those unused for a day are dropped, since each holds a node_modules.
  store=$cache/buildah/$({ echo "$build $runtime" && cat "$repo/package-lock.json"; } | digest)
  mkdir -p "$store"
  touch "$store"
  find "$cache/buildah" -mindepth 1 -maxdepth 1 -mtime +0 -exec rm -rf {} +
  add_base_images "$build" "$runtime"

  say "Building $1"
  mapfile -t mounts < <(npm_mounts)
  quietly lab_buildah build --layers --isolation chroot --pull-never --format docker "${mounts[@]}" --tag "$1" "$repo"
  quietly lab_buildah push --disable-compression "$1" "oci:$state/builds:$1"
} 7>"$cache/locks/.buildah"

provide_image() {
  grep -qsF "\"$1\"" "$state/builds/index.json" || build_provider "$1"
  on_nodes import_builds
}

# Puts the working tree's version into clusterctl's repository, and its image on the nodes. Prints the version.
publish_provider() {
  local image version releasing
  image=localhost/cluster-api-provider-nested:$(provider_inputs)
  version=v$(jq -r .version "$repo/package.json")

  # Written aside, so that a failure leaves clusterctl's repository whole.
  rm -rf "$state/release"
  quietly env -C "$repo" npm run --silent release -- --image "$image" --out "$state/release" 9>&- &
  releasing=$!
  provide_image "$image"
  wait "$releasing"
  mkdir -p "$state/repository/infrastructure-nested"
  rm -rf "$state/repository/infrastructure-nested/$version"
  mv "$state/release/infrastructure-nested/$version" "$state/repository/infrastructure-nested"
  echo "$version"
}

install_provider() {
  local version installed other
  version=$(publish_provider)
  # clusterctl would take the newest.
  for other in "$state"/repository/infrastructure-nested/*; do [[ ${other##*/} == "$version" ]] || rm -rf "$other"; done

  installed=$(kube -n capn-system get providers.clusterctl.cluster.x-k8s.io infrastructure-nested \
    --ignore-not-found -o 'jsonpath={.version}')
  if [[ $installed != "$version" ]]; then
    say "Installing the provider $version"
    quietly kube -n capn-system delete providers.clusterctl.cluster.x-k8s.io infrastructure-nested --ignore-not-found
    quietly lab_clusterctl init --infrastructure nested --bootstrap - --control-plane -
  else
    say "Refreshing the provider"
    lab_clusterctl generate provider --infrastructure nested >"$state/release/components.yaml"
    # Applying makes what is new, but only replacing drops a field that clusterctl once wrote.
    apply <"$state/release/components.yaml"
    await 10 "the components to be replaced" kube replace -f "$state/release/components.yaml"
  fi
  await_deployments capn-system
}
