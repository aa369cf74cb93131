# shellcheck shell=bash
# Programs that are built from Kubernetes' own Go module. Nothing here needs root.

# kubernetes_source VERSION: prints where the module's source has been unpacked.
kubernetes_source() {
  local answer
  need_go
  answer=$(GOWORK=off go -C / mod download -json "k8s.io/kubernetes@v$1") ||
    die "Go cannot download Kubernetes v$1: $(jq -r .Error <<<"$answer")"
  jq -r .Dir <<<"$answer"
}

# kubernetes_programs VERSION PACKAGE...: prints a directory with a program for each package.
# A package whose name ends in .test is built as a test suite.
kubernetes_programs() { cached "go/kubernetes-$1" compile_kubernetes "$@"; }

compile_kubernetes() {
  local dir=$1 version=$2 source package stamp flags="-s -w" major minor
  source=$(kubernetes_source "$version")
  say "Compiling ${*:3} of Kubernetes $version into $dir (ten minutes or more, the first time)"
  IFS=. read -r major minor _ <<<"$version"
  for stamp in -X\ k8s.io/{component-base,client-go/pkg}/version; do
    flags+=" $stamp.gitVersion=v$version $stamp.gitMajor=$major $stamp.gitMinor=$minor $stamp.gitTreeState=clean"
  done
  # Kubernetes finds its libraries through `replace` lines, which count only in the module that is being built.
  {
    printf 'module capn-lab\n\nrequire k8s.io/kubernetes v%s\n\n' "$version"
    awk -v version="v0.${version#1.}" '
      $1 == "go" || $1 == "godebug" { print }
      $3 ~ /^\.\/staging/ { print "replace", $1, "=>", $1, version }' "$source/go.mod"
  } >"$dir/go.mod"
  local -x CGO_ENABLED=0 GOWORK=off GOFLAGS="-mod=mod -trimpath"
  for package in "${@:3}"; do
    if [[ $package == *.test ]]; then
      quietly go -C "$dir" test -c -vet off -ldflags "$flags" -o "${package##*/}" "${package%.test}"
    else
      quietly go -C "$dir" build -ldflags "$flags" -o . "$package"
    fi
  done
}
