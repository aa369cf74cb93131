import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf } from '../kube/errors.js';
import { managerCommand } from './processes/manager-command.js';
import { syncerCommand } from './processes/syncer-command.js';

const program = new Command('capn')
  .description(manifest.description)
  .version(manifest.version)
  .addCommand(managerCommand())
  .addCommand(syncerCommand());

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`error: ${messageOf(error)}\n`);
  process.exitCode = 1;
}
