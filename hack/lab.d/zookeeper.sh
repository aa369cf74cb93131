# shellcheck shell=bash
# Debian's ZooKeeper, as an image.

zookeeper_files() {
  local root=$1 java=$2 file
  busybox_files "$root"
  mkdir -p "$root$java" "$root/usr/share/java"
  tar -C "$java" --dereference --exclude src.zip --exclude ct.sym --exclude '*_nocoops.jsa' -c lib conf | tar -C "$root$java" -x
  for file in bin/java lib/server/libjvm.so; do add_program "$root" "$java/$file" "$java/$file"; done
  ln -s "$java/bin/java" "$root/bin/java"
  cp -L -t "$root/usr/share/java" /usr/share/java/{zookeeper{,-jute},commons-{cli,io},metrics-core,netty-*,slf4j-{api,simple},snappy-java}.jar
}

load_zookeeper() {
  local archive
  # First, since several test files ask at once and apt takes only one.
  lock_lab
  need_lab
  install_debian_packages default-jre-headless:/usr/lib/jvm/default-java/bin/java libzookeeper-java:/usr/share/java/zookeeper.jar
  archive=$(image docker.io/library/zookeeper:3 '{"User": "65532", "Env": ["CLASSPATH=/usr/share/java/*"]}' \
    zookeeper_files "$(realpath /usr/lib/jvm/default-java)")
  import_images "$archive"
}
