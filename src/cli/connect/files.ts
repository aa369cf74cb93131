import { mkdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { hashedName } from '../../api/names.js';
import { messageOf } from '../../kube/errors.js';
import type { Host } from '../host/host.js';
import { dataFolder } from '../local-files.js';
import type { TenantName } from '../tenant/find.js';

function writeWhole(path: string, text: string, mode: number): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text, { mode, flag: 'wx' });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Holds the lock that kubectl takes, and never leaves half a file. */
export function editFile(path: string, change: (text: string) => string): void {
  const lock = `${path}.lock`;
  try {
    writeFileSync(lock, '', { flag: 'wx' });
  } catch (error) {
    const isHeld = (error as NodeJS.ErrnoException).code === 'EEXIST';
    throw new Error(
      `cannot change ${path}: ${isHeld ? `another program holds ${lock}. If none is running, delete that file.` : messageOf(error)}`,
    );
  }
  try {
    // Renaming over a link would cut it.
    const target = realpathSync(path);
    writeWhole(target, change(legacyHookDecode(readFileSync(target))), statSync(target).mode & 0o700);
  } catch (error) {
    throw new Error(`cannot change ${path}: ${messageOf(error)}`);
  } finally {
    rmSync(lock);
  }
}

const folderOf = ({ server }: Host, { namespace, name }: TenantName): string =>
  join(dataFolder(), 'kubeconfigs', hashedName(name, [server, namespace, name]));

/** Returns its path, which is the same each time. */
export function saveKubeconfig(host: Host, tenant: TenantName, user: string | undefined, text: string): string {
  const folder = folderOf(host, tenant);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const path = join(folder, user === undefined ? 'admin' : hashedName(user, [user]));
  writeWhole(path, text, 0o600);
  return path;
}

export function forgetKubeconfigs(host: Host, tenant: TenantName): void {
  rmSync(folderOf(host, tenant), { recursive: true, force: true });
}
