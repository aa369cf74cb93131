// npm runs this after an install in a checkout, before a pack, and in its own clone of a git URL.
// It is plain JavaScript because there may be no compiler yet.
import { execSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

// For `npm install --global git+...`, npm passes --global on to the install in its temporary clone. That install
// fetches no tools, and links the clone in place of the real package, which is then lost when the clone is removed.
const { _PACOTE_NO_PREPARE_: cloneOf, npm_config_global_prefix: prefix = '', npm_package_name: name = '' } = process.env;
const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
if (cloneOf && existsSync(installed) && lstatSync(installed).isSymbolicLink() && realpathSync(installed) === process.cwd()) {
  unlinkSync(installed);
  mkdirSync(installed);
}

const env = { ...process.env, npm_config_global: 'false', npm_config_location: 'project', npm_config_dry_run: 'false' };
// Standard output is npm's: `npm pack` prints the tarball's name there.
const options = { env, stdio: ['ignore', 2, 2] };
if (!existsSync('node_modules/esbuild')) execSync('npm ci --ignore-scripts --include=dev', options);
execSync('npm run --silent build', options);
