# shellcheck shell=bash
# capn as users get it, for the tests: from the npm tarball and from a git URL, each in a prefix outside the checkout.

install_capn() {
  local dir=$cache/packages tarball
  rm -rf "$dir"
  mkdir -p "$dir"
  say "Installing capn from its tarball and from a git URL into $dir"
  # A repository of its own, so that work which is not yet committed is tested too.
  git init --quiet --bare "$dir/source.git"
  git --git-dir "$dir/source.git" --work-tree "$repo" add --all
  git --git-dir "$dir/source.git" --work-tree "$repo" -c user.name=lab -c user.email=lab@localhost \
    -c commit.gpgsign=false commit --quiet --no-verify --message "The working tree"
  git clone --quiet "$dir/source.git" "$dir/clone"
  tarball=$(env -C "$dir/clone" npm pack --silent)
  quietly env -C "$dir/clone" npm install --global --prefix "$dir/tarball" "$tarball"
  rm -rf "$dir/clone"
  quietly env -C "$dir" npm install --global --prefix "$dir/git" "git+file://$dir/source.git"
  echo "$dir"
}
