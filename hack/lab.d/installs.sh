# shellcheck shell=bash
# capn as users get it, for the tests: from the npm tarball and from a git URL, each in a prefix outside the checkout.

install_capn() {
  local dir=$cache/packages source
  rm -rf "$dir"
  mkdir -p "$dir"
  say "Installing capn from its tarball and from a git URL into $dir"
  quietly env -C "$repo" npm pack --pack-destination "$dir"
  # A repository of its own, so that work which is not yet committed is tested too.
  git init --quiet --bare "$dir/source.git"
  git --git-dir "$dir/source.git" --work-tree "$repo" add --all
  git --git-dir "$dir/source.git" --work-tree "$repo" -c user.name=lab -c user.email=lab@localhost \
    -c commit.gpgsign=false commit --quiet --no-verify --message "The working tree"
  for source in "tarball=$(echo "$dir"/*.tgz)" "git=git+file://$dir/source.git"; do
    quietly env -C "$dir" npm install --global --prefix "$dir/${source%%=*}" "${source#*=}"
  done
  echo "$dir"
}
