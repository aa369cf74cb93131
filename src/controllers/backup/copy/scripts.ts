import { ENVIRONMENT_FILE, FOLDERS } from '../../../backup/task.js';

// What the containers of restic and rclone run. Names and IDs are given as arguments, and never put into the text.

export const SERVER_PORT = 8000;
export const SERVER_USER = 'capn';
/** The keys of a run's Secrets. */
export const RUN_KEYS = {
  token: 'token',
  password: 'password',
  ca: 'ca.crt',
  cert: 'tls.crt',
  key: 'tls.key',
} as const;
/** A volume is mounted or, if it is a block device, mapped here. Nothing else in that folder can be written. */
export const VOLUME_PATH = '/volume/data';

/**
 * `run` waits out the lock of a removal, and keeps restic's errors. The script's `main` runs in the background, so that
 * a signal reaches restic and that removes its lock.
 */
const COPY_FRAME = `
cd /volume || exit
run() {
  while :; do
    restic "$@" 2>"$TMPDIR/errors"
    code=$?
    echo $code >"$TMPDIR/code"
    [ $code = 11 ] || return $code
    echo '{"message_type":"locked"}'
    sleep 5
    restic unlock >/dev/null 2>&1
  done
}
fail() {
  { head -n 1 "$TMPDIR/errors"; tail -n 1 "$TMPDIR/errors"; } | cut -c 1-1500 >/dev/termination-log
  exit 1
}
trap 'killall restic' TERM
main "$@" &
wait $! || { wait; exit 1; }
`;

/**
 * Arguments: the tag, the volume's name and the most passes. A pass that makes no snapshot has found every file as the
 * one before read it, so that one shows a single moment. The sync makes a write through a memory map show in a file's times.
 */
export const BACK_UP_SCRIPT = `
pass() {
  if [ -b data ]; then
    run backup --json --stdin --stdin-filename data "$@" <data
  else
    sync -f data
    run backup --json "$@" data
  fi | tee "$TMPDIR/output"
}
main() {
  for number in $(seq "$3"); do
    pass --tag "$1" --host "$2" $unless_same
    case $(cat "$TMPDIR/code") in
      0) ;;
      3) [ "$number" = "$3" ] && fail; continue ;;
      *) fail ;;
    esac
    grep '"message_type":"summary"' "$TMPDIR/output" | tee -a /dev/termination-log | grep -q '"snapshot_id"' || break
    unless_same=--skip-if-unchanged
  done
}
${COPY_FRAME}`;

/** Argument: the snapshot's ID. Other extended attributes are the host's, and take privileges to set. */
export const FILL_SCRIPT = `
main() {
  if [ -b data ]; then
    run dump "$1" /data >data && sync data || fail
  else
    run restore --json --sparse --target . "$1" \\
      --include-xattr 'user.*' --include-xattr 'system.posix_acl_*' --include-xattr security.capability || fail
    sync -f data
  fi
}
${COPY_FRAME}`;

const WITH_STORAGE = `
set -e
export TMPDIR=${FOLDERS.scratch} RESTIC_CACHE_DIR=${FOLDERS.scratch}/cache
. ${FOLDERS.engine}/${ENVIRONMENT_FILE}`;

/** An index is made from the data, so one that a run has spoilt loses nothing. */
const MEND_INDEX = 'restic list blobs --no-lock >/dev/null || restic repair index';

export const PREPARE_SCRIPT = `${WITH_STORAGE}
if $EXISTS; then ${MEND_INDEX}; else restic init; fi
`;

/** rclone does not flush what it writes to a claim. */
export const SERVE_SCRIPT = `${WITH_STORAGE}
RCLONE_USER=${SERVER_USER} RCLONE_PASS=$(cat ${FOLDERS.run}/${RUN_KEYS.token}) \\
  rclone serve restic "$REMOTE" --append-only --config /dev/null --addr :${SERVER_PORT} \\
  --cert ${FOLDERS.run}/${RUN_KEYS.cert} --key ${FOLDERS.run}/${RUN_KEYS.key} &
trap 'kill $!; [ ! -d "$REMOTE" ] || sync -f "$REMOTE"; exit 143' TERM
wait $!
`;

/**
 * Argument: the backup's tag. Of data that is stored twice, a prune keeps either copy, and a run could have added a
 * false one. So then all is read first.
 */
export const REMOVE_SCRIPT = `${WITH_STORAGE}
$EXISTS || exit 0
restic unlock
${MEND_INDEX}
restic forget --tag "$1" --unsafe-allow-remove-all
plan=$(restic prune --dry-run --verbose)
case $plan in *duplicates:*) restic check --read-data ;; esac
restic prune
`;

/** Reads every byte of each volume, and writes nothing to the storage. */
export const VERIFY_SCRIPT = `
[ -e ${FOLDERS.engine}/${ENVIRONMENT_FILE} ] || exit 0
${WITH_STORAGE}
for copy in $COPIES; do
  restic dump --no-lock "\${copy%%:*}" / >/dev/null 2>"$TMPDIR/errors" && continue
  echo "Error: the copy of \${copy#*:} cannot be read: $(tail -n 1 "$TMPDIR/errors")"
  exit 1
done
`;
