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

// Errors that another try would only repeat.
const LASTING = 'no space left|quota exceeded|permission denied|verification failed|does not exist|not found in';
export const LASTING_EXIT_CODE = 4;

/**
 * It first waits for the server, since restic tries again only after seconds. `run` waits out the lock of a removal, and
 * keeps restic's errors. Its own output may be a block device. The script's `main` runs in the background, so that a
 * signal reaches restic and that removes its lock.
 */
const COPY_FRAME = `
cd /volume || exit
trap 'exit 143' TERM
for try in $(seq 50); do nc -w 1 "$SERVER" ${SERVER_PORT} </dev/null >/dev/null 2>&1 && break; sleep 0.1; done
exec 3>&1
run() {
  while :; do
    restic "$@" 2>"$TMPDIR/errors"
    code=$?
    echo $code >"$TMPDIR/code"
    [ $code = 11 ] || return $code
    echo '{"message_type":"locked"}' >&3
    sleep 5
    restic unlock >/dev/null 2>&1
  done
}
fail() {
  grep -vE 'retrying after|operation successful' "$TMPDIR/errors" >"$TMPDIR/causes"
  { head -n 1 "$TMPDIR/causes"; tail -n +2 "$TMPDIR/causes" | grep -E '^[{]|^Fatal' | tail -n 1; } |
    cut -c 1-1500 >/dev/termination-log
  grep -qE '${LASTING}' /dev/termination-log && exit ${LASTING_EXIT_CODE}
  exit 1
}
trap 'killall restic' TERM
main "$@" &
wait $!
code=$?
wait
exit $code
`;

// restic's errors for a file that went or was replaced while it was read, and for one that the storage had lost.
const HARMLESS =
  'no such file or directory|not a directory|changed type|too many levels of symbolic|readlink .*invalid arg|storing the file again|is not known; the repo';

// A block device is compared in parts of this size, so that there is progress to show.
const PART_MIB = 256;

/**
 * Arguments: the tag, the volume's name and the most passes. A pass that makes no snapshot has found every file as the
 * one before read it, so that one shows a single moment. The sync makes a write through a memory map show in a file's times.
 * A block device has no such times. It gets one pass, and if more are allowed, it is compared before and after that.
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
digest() {
  end=$(md5sum </dev/null) parts=0
  { dd if=data bs=1M iflag=direct 2>"$TMPDIR/errors"; echo $? >"$TMPDIR/code"; } |
    while sum=$(dd bs=1M count=${PART_MIB} iflag=fullblock 2>/dev/null | md5sum); [ "$sum" != "$end" ]; do
      echo "$sum"
      echo '{"message_type":"comparing","bytes_done":'$((parts * ${PART_MIB} * 1048576))'}' >&3
      parts=$((parts + 1))
    done | md5sum
  [ "$(cat "$TMPDIR/code")" = 0 ]
}
main() {
  if [ -b data ] && [ "$3" != 1 ]; then before=$(digest) || fail; fi
  for number in $(seq "$3"); do
    pass --tag "$1" --host "$2" $unless_same
    case $(cat "$TMPDIR/code") in
      0) ;;
      3)
        grep '"message_type":"error"' "$TMPDIR/errors" | grep -qvE '${HARMLESS}' && fail
        grep -q '"snapshot_id"' "$TMPDIR/output" || continue
        ;;
      *) fail ;;
    esac
    grep '"message_type":"summary"' "$TMPDIR/output" | tee -a /dev/termination-log | grep -q '"snapshot_id"' || break
    if [ -n "$before" ]; then
      after=$(digest) || fail
      [ "$after" != "$before" ] || echo '{"message_type":"summary"}' >>/dev/termination-log
      break
    fi
    unless_same='--skip-if-unchanged --no-scan'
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

const UNREADABLE = `${FOLDERS.engine}/unreadable`;

export const PREPARE_RESTORE_SCRIPT = `${WITH_STORAGE}
${MEND_INDEX}
`;

/**
 * Argument: how much of the data to read. A backup stores nothing that the index lists, so the index must not list data
 * that the storage has lost or spoilt. One spoilt pack suggests others, so then all are read. A pack is replaced by what
 * is left of it only if its checksum is wrong, which neither a failed download nor a false index can cause. And one
 * snapshot that cannot be read would fail every backup, so those are noted for rclone to set aside.
 */
export const PREPARE_BACKUP_SCRIPT = `${WITH_STORAGE}
$EXISTS || exec restic init
check() { found=$(restic check --no-lock "$@" 2>&1); }
check --read-data-subset "$1" && exit
case $found in *'having size 0'* | *'on second attempt'*)
  echo "$found" | grep -qE '^(pack .* contains|download error)' || { check && exit; }
esac
restic unlock
case $found in
  *': does not exist'* | *'unexpected file size'* | *'error loading index'*) restic repair index ;;
  *'additional files'*) restic repair index || true ;;
  *'error for tree'* | *'failed to load snapshot'* | *'unexpected pack id'*) ;;
  *) echo "$found"; exit 1 ;;
esac
case $found in *'unexpected pack id'* | *ciphertext* | *'invalid data'* | *'error loading index'*)
  check --read-data || true
  spoilt=$(echo "$found" | sed -n 's/^pack \\([0-9a-f]\\{64\\}\\) contains .*unexpected pack id.*/\\1/p')
  [ -z "$spoilt" ] || (cd "$TMPDIR" && restic repair packs $spoilt)
esac
restic snapshots --no-lock 2>&1 | grep -E 'invalid data returned|ciphertext|too short|invalid character|JSON' |
  sed -n 's/^Ignoring "\\([0-9a-f]\\{64\\}\\)".*/\\1/p' >${UNREADABLE}
echo damaged >/dev/termination-log
`;

/** rclone does not flush what it writes to a claim. */
export const SERVE_SCRIPT = `${WITH_STORAGE}
export RCLONE_CONFIG=/dev/null RCLONE_LOCAL_NO_PREALLOCATE=true
for id in $(cat ${UNREADABLE} 2>/dev/null); do rclone moveto "\${REMOTE%/}/snapshots/$id" "\${REMOTE%/}/unreadable/$id"; done
RCLONE_USER=${SERVER_USER} RCLONE_PASS=$(cat ${FOLDERS.run}/${RUN_KEYS.token}) \\
  rclone serve restic "$REMOTE" --append-only --addr :${SERVER_PORT} \\
  --cert ${FOLDERS.run}/${RUN_KEYS.cert} --key ${FOLDERS.run}/${RUN_KEYS.key} &
trap 'kill $!; rm -f "$RESERVE"; [ ! -d "$REMOTE" ] || sync -f "$REMOTE"; exit 143' TERM
wait $!
`;

/** Of data that is stored twice, a prune keeps either copy, and a run could have added a false one. So then all is read first. */
const prune = (flags = ''): string => `plan=$(restic prune --dry-run --verbose ${flags}) &&
case $plan in *duplicates:*) restic check --read-data ;; esac &&
restic prune ${flags}`;

/** Without the stack trace that restic ends some of them with. */
const ERRORS = `grep -E '^[^[:space:]]+ ' "$TMPDIR/errors"`;

const DAMAGED =
  'index is not complete|missing in repo|size does not match|not found in repo|does not exist|no such file|too short|ciphertext|nonce is invalid|invalid data|failed loading snapshot|contains errors';

/**
 * Argument: the backup's tag. restic frees nothing while another backup lacks data, and to get past that would end that
 * backup's chance of being mended. So a later removal frees it, and the termination message says why this one did not.
 */
export const REMOVE_SCRIPT = `${WITH_STORAGE}
$EXISTS || exit 0
restic unlock
${MEND_INDEX}
restic forget --tag "$1" --unsafe-allow-remove-all
{ ${prune()}; } 2>"$TMPDIR/errors" && exit
${ERRORS}
${ERRORS} | tail -n 1 | cut -c 1-500 | grep -E '${DAMAGED}' >/dev/termination-log
`;

/**
 * After a copy has failed: frees what it had stored, with no need for room. The backup is no worse if this fails, but
 * the Job's deadline would take the pod that shows its list was stored.
 */
export const FREE_SCRIPT = `
[ -e ${FOLDERS.engine}/${ENVIRONMENT_FILE} ] || exit 0
${WITH_STORAGE}
restic() { timeout 600 restic "$@"; }
${prune('--max-repack-size 0')} || true
`;

const HOW_TO_REPAIR = 'If its data is damaged, later backups may share that: take the next one with --repair';

/**
 * Reads every byte of each volume. A dump ends with no error at a directory that it cannot read, so those are listed
 * first. It takes no lock, so it tries twice: a removal may have moved the data meanwhile.
 */
export const VERIFY_SCRIPT = `
[ -e ${FOLDERS.engine}/${ENVIRONMENT_FILE} ] || exit 0
${WITH_STORAGE}
dump() { { restic ls --no-lock "$1" && restic dump --no-lock "$1" /; } </dev/null >/dev/null 2>"$TMPDIR/errors"; }
printf '%s\\n' "$COPIES" | while read -r id claim; do
  dump "$id" || dump "$id" && continue
  echo "Error: the copy of $claim cannot be read: $(${ERRORS} | tail -n 1). ${HOW_TO_REPAIR}"
  exit 1
done
`;
