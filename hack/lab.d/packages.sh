# shellcheck shell=bash
# What goes outside the cache: Debian packages, kernel modules and the checkout's node_modules.

install_system_packages() {
  local busybox=/bin/busybox
  # It goes into images alone, so the dynamically linked one will not do.
  if ldd /bin/busybox &>/dev/null; then busybox=; fi
  install_debian_packages containerd:containerd containerd:ctr containernetworking-plugins:/usr/lib/cni/bridge \
    iptables:iptables conntrack:conntrack ipset:ipset iproute2:ip procps:sysctl buildah:buildah openssl:openssl jq:jq \
    catatonit:catatonit "busybox-static:$busybox"
}

# install_debian_packages PACKAGE:FILE...: installs each package whose program or file is missing.
install_debian_packages() {
  local pair missing=()
  for pair; do command -v "${pair#*:}" >/dev/null || [[ -f ${pair#*:} && $pair == *:/* ]] || missing+=("${pair%:*}"); done
  ((${#missing[@]})) || return 0

  mapfile -t missing < <(printf '%s\n' "${missing[@]}" | sort -u)
  command -v apt-get >/dev/null || die "The lab needs these Debian packages or their equals: ${missing[*]}."
  say "Installing with apt: ${missing[*]}"
  quietly apt-get update
  # Debian would start containerd now and at every boot. A policy forbids the first, for this one command only.
  mkdir -p "$cache"
  printf '#!/bin/sh\nexit 101\n' >"$cache/policy-rc.d"
  chmod +x "$cache/policy-rc.d"
  (
    if [[ ! -e /usr/sbin/policy-rc.d ]]; then
      ln -s "$cache/policy-rc.d" /usr/sbin/policy-rc.d
      trap 'rm /usr/sbin/policy-rc.d' EXIT
    fi
    DEBIAN_FRONTEND=noninteractive quietly apt-get install --yes --no-install-recommends --no-remove "${missing[@]}"
  )
  if [[ " ${missing[*]} " == *" containerd "* ]] && command -v systemctl >/dev/null; then
    quietly systemctl disable containerd.service
  fi
}

load_kernel_modules() {
  [[ ! -e /proc/sys/net/bridge ]] || return 0
  say "Loading the kernel module br_netfilter"
  modprobe br_netfilter || die "The lab needs a kernel with br_netfilter."
}

# Compares versions and not file times, which a checkout or a copy changes.
node_modules_current() {
  [[ -e $repo/node_modules/.package-lock.json ]] &&
    jq --exit-status --slurpfile installed "$repo/node_modules/.package-lock.json" '
      .packages | del(.[""]) | to_entries
      | all($installed[0].packages[.key].version as $have | $have == .value.version or ($have == null and .value.optional))
    ' "$repo/package-lock.json" >/dev/null
}

install_node_modules() {
  node_modules_current && return
  say "Installing with npm ci: $repo/node_modules"
  quietly env -C "$repo" npm ci
}
