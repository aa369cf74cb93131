# shellcheck shell=bash
# CloudNativePG and PostgreSQL, under the image names of the operator's own release manifest.

cnpg_version=1.30.2
# The operator's default. It reads the major version from the tag.
postgres_image=ghcr.io/cloudnative-pg/postgresql:18.7-system-trixie

# The operator looks there for a program for each architecture.
cnpg_files() {
  local path
  path=operator/manager_$(go env GOARCH)
  programs "$1" "$2" "/$path"
  ln -s "$path" "$1/manager"
}

# conda's PostgreSQL has its own path compiled in, so the image has it in the same place.
postgres_files() {
  local root=$1 env=$2 program library
  busybox_files "$root"
  mkdir -p "$root$env" "$root/usr/local/bin"
  tar -C "$env" --exclude '*.a' --exclude share/doc --exclude share/man --exclude share/terminfo -c bin lib share |
    tar -C "$root$env" -x
  for program in "$env"/bin/{initdb,postgres,psql,pg_*}; do ln -s "$program" "$root/usr/local/bin/"; done
  while read -r library; do
    [[ $library == "$cache"/* ]] || install -D "$library" "$root$library"
  done < <(ldd "$env"/bin/{postgres,psql} | grep -oP '(=> |^\s+)\K/\S+' | sort -u)
  echo postgres:x:26:26::/var/lib/postgresql:/bin/sh >>"$root/etc/passwd"
  echo postgres:x:26: >>"$root/etc/group"
}

postgres_archive() {
  local postgres
  postgres=$(conda_env postgresql=18.6)
  image "$postgres_image" '{"User": "26"}' postgres_files "$postgres"
}

# Prints the image's name.
load_postgres() {
  local archive
  archive=$(postgres_archive)
  lock_lab
  need_lab
  import_images "$archive"
  echo "$postgres_image"
}

# The lab has no registry to pull from.
render_cnpg() {
  local source
  source=$(cd "$parts/cloudnative-pg" && go_module github.com/cloudnative-pg/cloudnative-pg)
  sed 's|imagePullPolicy: Always|imagePullPolicy: IfNotPresent|' "$source/releases/cnpg-$2.yaml" >"$1/operator.yaml"
}

# Prints the path of the operator's manifest.
load_cloudnative_pg() {
  local operator manifests images
  operator=$(go_tools cloudnative-pg "$parts/cloudnative-pg")
  manifests=$(cached manifests/cloudnative-pg render_cnpg "$cnpg_version")
  images=$(
    image "ghcr.io/cloudnative-pg/cloudnative-pg:$cnpg_version" '{"Entrypoint": ["/manager"], "User": "65532:65532"}' \
      cnpg_files "$operator/manager"
    postgres_archive
  )
  lock_lab
  need_lab
  import_images "$images"
  echo "$manifests/operator.yaml"
}
