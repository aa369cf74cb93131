import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Where `config` and `templates` are: above the bundle when installed, and above this file in a checkout. */
export function packageRoot(): string {
  for (let folder = dirname(fileURLToPath(import.meta.url)); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, 'config/metadata.yaml'))) return folder;
  }
  throw new Error('this copy of capn lacks its config and templates folders: install it with npm');
}

/** All that capn keeps on the user's machine is under this folder. */
export function dataFolder(): string {
  const { XDG_DATA_HOME = '' } = process.env;
  return join(isAbsolute(XDG_DATA_HOME) ? XDG_DATA_HOME : join(homedir(), '.local/share'), 'capn');
}

/** The manual is in the package, so a message can point at a file that the user has. */
export const manualPage = (name: string): string => join(packageRoot(), 'docs', `${name}.md`);

/** A file that only this user can read, and that lasts only as long as it is used. */
export async function withPrivateFile<Value>(text: string, use: (path: string) => Promise<Value>): Promise<Value> {
  const folder = mkdtempSync(join(tmpdir(), 'capn-'));
  try {
    const path = join(folder, 'config.yaml');
    writeFileSync(path, text, { mode: 0o600 });
    return await use(path);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
