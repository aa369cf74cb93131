# shellcheck shell=bash
# Control groups, v1 and v2. The lab gets one, and each node gets one inside it.

cgroup_v2() { [[ -e /sys/fs/cgroup/cgroup.controllers ]]; }

# Prints CONTROLLERS:PATH for each v1 hierarchy.
v1_hierarchies() { grep -v '^0::' /proc/self/cgroup | cut -d: -f2-; }

# Prints the directories of a new group NAME below the one we are in, so that our own limits still hold.
child_cgroups() {
  local controllers path
  if cgroup_v2; then
    path=$(sed -n 's/^0:://p' /proc/self/cgroup)
    # A v2 group that holds processes cannot hand controllers down. Only a scope made for the lab is ours to rearrange.
    if [[ $path == */capn-lab-*.scope/keeper ]]; then path=${path%/keeper}; else path=; fi
    echo "/sys/fs/cgroup$path/$1"
    return
  fi
  while IFS=: read -r controllers path; do
    # In a container the mount may already start at our group.
    [[ -d /sys/fs/cgroup/${controllers#name=}$path ]] || path=
    echo "/sys/fs/cgroup/${controllers#name=}${path%/}/$1"
  done < <(v1_hierarchies)
}

# Makes the groups named on standard input and moves this process into them.
join_cgroups() {
  local dir file
  while read -r dir; do
    mkdir -p "$dir"
    if ! cgroup_v2 && [[ -e $dir/cpuset.cpus ]]; then
      for file in cpuset.cpus cpuset.mems; do cat "$dir/../$file" >"$dir/$file"; done
    fi
    if cgroup_v2; then delegate_controllers "${dir%/*}"; fi
    echo 0 >"$dir/cgroup.procs"
  done
}

# By default a whole group weighs as much as one thread outside it, so the tests' polling would starve what they wait for.
favour_cgroups() {
  local dir
  while read -r dir; do
    [[ ! -e $dir/cpu.shares ]] || echo 8192 >"$dir/cpu.shares"
    [[ ! -e $dir/cpu.weight ]] || echo 800 >"$dir/cpu.weight"
  done
}

# Empties the scope that systemd made for this process, so that the scope can hand its controllers down.
vacate_scope() {
  local path
  path=$(sed -n 's/^0:://p' /proc/self/cgroup)
  [[ $path == */capn-lab-*.scope ]] || return 0
  mkdir "/sys/fs/cgroup$path/keeper"
  echo 0 >"/sys/fs/cgroup$path/keeper/cgroup.procs"
}

delegate_controllers() {
  sed 's/[^ ][^ ]*/+&/g' "$1/cgroup.controllers" >"$1/cgroup.subtree_control" ||
    die "The cgroup $1 cannot hand down its controllers; in a container, move its processes to a child group first."
}

# Runs as the first process of new mount, PID and cgroup namespaces, and shows them their own /sys.
mount_sys() {
  local controllers controller dir
  if cgroup_v2; then
    mount -t sysfs sysfs /sys
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    mkdir /sys/fs/cgroup/init
    echo $$ >/sys/fs/cgroup/init/cgroup.procs
    delegate_controllers /sys/fs/cgroup
    return
  fi
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  while IFS=: read -r controllers _; do
    dir=/sys/fs/cgroup/${controllers#name=}
    mkdir "$dir"
    mount -t cgroup -o "${controllers/#name=/none,name=}" cgroup "$dir"
    if [[ $controllers == *,* ]]; then
      for controller in ${controllers//,/ }; do ln -s "$controllers" "/sys/fs/cgroup/$controller"; done
    fi
  done < <(v1_hierarchies)
}

# Removes the groups named on standard input, and fails while a process is left in one.
remove_cgroups() {
  local dir
  while read -r dir; do
    [[ ! -d $dir ]] || find "$dir" -depth -type d -exec rmdir {} + || return
  done
}
