# shellcheck shell=bash
# Kubernetes' own end-to-end suite, and stand-ins for the images that it asks for.

# BusyBox, with Bash as the shell.
shell_files() {
  busybox_files "$1"
  rm "$1/bin/sh"
  add_program "$1" /bin/bash /bin/bash
  ln -s bash "$1/bin/sh"
  add_program "$1" /usr/bin/printenv /usr/bin/printenv
  install -d -m 1777 "$1/var/tmp"
}

# Specs expect the messages of BusyBox's shell. But Debian's build of it drops variables with a dash in their names,
# which the real image's keeps, so Bash runs in its place if there is one.
busybox_shell_files() {
  shell_files "$1"
  rm "$1/bin/sh"
  install /dev/stdin "$1/bin/sh" <<'SCRIPT'
#!/bin/bash
while IFS== read -rd '' name _; do
  [[ $name =~ ^[[:alpha:]_][[:alnum:]_]*$ ]] || exec -a "$0" /bin/bash "$@"
done </proc/self/environ
exec -a "$0" /bin/busybox "$@"
SCRIPT
}

network_tool_files() {
  local program
  shell_files "$1"
  # Debian's BusyBox crashes on `wget -T`. GNU's takes its place, and like it tries once.
  echo "tries = 1" >"$1/etc/wgetrc"
  for program in dig curl nc ss ip getent iperf socat wget; do
    rm -f "$1/bin/$program"
    add_program "$1" "$(command -v "$program")" "/usr/bin/$program"
  done
}

# agnhost_files ROOT SUITE IMAGE_SOURCES [NAME]: NAME is an image that adds web pages to it.
agnhost_files() {
  network_tool_files "$1"
  add_program "$1" "$2/agnhost" /agnhost
  ln -s agnhost "$1/agnhost-2"
  add_program "$1" "$(coredns)/coredns" /coredns
  mkdir "$1/uploads"
  # A spec reads this file through an image volume.
  echo 'NAME="A stand-in for Alpine Linux"' >"$1/etc/os-release"
  install -m 644 -t "$1" "$3"/agnhost/porter/localhost.* ${4:+"$3/$4"/html/*}
  echo user-defined-in-image:x:1000:1000::/:/bin/sh >>"$1/etc/passwd"
  printf '%s\n' user-defined-in-image:x:1000: group-defined-in-image:x:50000:user-defined-in-image >>"$1/etc/group"
}

# web_server_files ROOT DOCUMENT_ROOT TEXT
web_server_files() {
  shell_files "$1"
  mkdir -p "$1$2"
  echo "<html><body><h1>$3</h1></body></html>" >"$1$2/index.html"
}

# web_server NAME DOCUMENT_ROOT TEXT
web_server() {
  image "$1" "$(jq -n --arg root "$2" '{Cmd: ["sh", "-c", "trap exit TERM; httpd -f -h \($root) & wait"]}')" \
    web_server_files "$2" "$3"
}

conntrack_files() {
  shell_files "$1"
  add_program "$1" "$(command -v conntrack)" /usr/sbin/conntrack
}

# A set-user-ID program that prints its effective user.
nonewprivs_files() {
  shell_files "$1"
  install -D -m 6755 "$2/nonewprivs" "$1/usr/local/bin/nnp"
}

# stand_in NAME SUITE IMAGE_SOURCES: prints nothing for an image that only specs of special features use.
stand_in() {
  local name=${1##*/}
  name=${name%:*}
  [[ $1 == registry.k8s.io/* ]] || return 0
  case $name in
    agnhost) image "$1" '{"Entrypoint": ["/agnhost"], "Cmd": ["pause"]}' agnhost_files "$2" "$3" ;;
    kitten | nautilus) image "$1" '{"Entrypoint": ["/agnhost"], "Cmd": ["test-webserver"]}' agnhost_files "$2" "$3" "$name" ;;
    busybox) image "$1" '{"Cmd": ["sh"]}' busybox_shell_files ;;
    nonroot) image "$1" '{"Cmd": ["sh"], "User": "1234"}' shell_files ;;
    nonewprivs) image "$1" '{"Cmd": ["nnp"]}' nonewprivs_files "$2" ;;
    jessie-dnsutils | glibc-dns-testing) image "$1" '{"Cmd": ["bash"]}' network_tool_files ;;
    httpd) web_server "$1" /usr/local/apache2/htdocs "It works!" ;;
    nginx) web_server "$1" /usr/share/nginx/html "Welcome to nginx!" ;;
    sample-apiserver | regression-issue-74839) image "$1" "{\"Entrypoint\": [\"/$name\"]}" programs "$2/$name" "/$name" ;;
    distroless-iptables) image "$1" '{}' conntrack_files ;;
    etcd) etcd_image "$1" ;;
    pause) pause_image "$1" ;;
  esac
}

# serve_images ARCHIVES: some specs pull an image even though the node has it.
serve_images() {
  local crane address archive name
  crane=$(conda_env crane=0.21.6)/bin/crane
  address=$(primary registry_address)
  mkdir -p "$state"/{registry,registries/registry.k8s.io}
  ln -sf "$crane" "$state/crane"
  printf 'server = "http://%s"\n[host."http://%s"]\n' "$address" "$address" >"$state/registries/registry.k8s.io/hosts.toml"
  await 30 "the registry; see $state/logs/registry.log" in_lab curl --noproxy '*' --fail --silent "http://$address/v2/"
  for archive in $1; do
    grep -qsxF "$archive" "$state/pushed" && continue
    name=$(tar -xOf "$archive" manifest.json | jq -r '.[0].RepoTags[0]')
    quietly in_lab env NO_PROXY='*' "$crane" push --insecure "$archive" "$address/${name#*/}"
    echo "$archive" >>"$state/pushed"
  done
}

# load_suite VERSION: gives the nodes the suite's images, and prints the directory that holds e2e.test, ginkgo and kubectl.
load_suite() {
  local suite source names one images
  install_debian_packages bind9-dnsutils:dig curl:curl netcat-openbsd:nc.openbsd iperf:iperf socat:socat wget:wget
  tools=$(tools)
  suite=$(kubernetes_programs "$1" k8s.io/kubernetes/test/{e2e.test,images/{agnhost,nonewprivs,regression-issue-74839}} \
    k8s.io/kubernetes/cmd/kubectl k8s.io/sample-apiserver github.com/onsi/ginkgo/v2/ginkgo)
  source=$(kubernetes_source "$1")
  names=$("$suite/e2e.test" --list-images | sort -u)
  images=$(for one in $names; do stand_in "$one" "$suite" "$source/test/images"; done)
  lock_lab
  need_lab
  import_images "$images"
  serve_images "$images"
  echo "$suite"
}
