import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import * as commands from './commands.js';
import { claimCommand } from './claim/command.js';
import { cloneCommand } from './clone/command.js';
import { addCompletion } from './completion/command.js';
import { connectCommand } from './connect/command.js';
import { createCommand } from './create/command.js';
import { withHostFlags } from './host/flags.js';
import { imagesCommand } from './images.js';
import { poolCommand } from './pool/command.js';
import { managerCommand } from './processes/manager-command.js';
import { syncerCommand } from './processes/syncer-command.js';
import { validateCommand } from './validate/command.js';

export function createProgram(name = 'capn'): Command {
  const program = withHostFlags(new Command(name))
    .description('Kubernetes clusters inside a Kubernetes cluster, through Cluster API')
    .version(manifest.version)
    .enablePositionalOptions();
  const forUsers = [
    commands.installCommand,
    createCommand,
    connectCommand,
    commands.listCommand,
    commands.deleteCommand,
    commands.extendCommand,
    poolCommand,
    claimCommand,
    commands.sleepCommand,
    commands.wakeCommand,
    commands.backupCommand,
    commands.backupsCommand,
    commands.restoreCommand,
    cloneCommand,
    commands.rotateCommand,
    commands.prepareMoveCommand,
    commands.doctorCommand,
    validateCommand,
    imagesCommand,
  ];
  for (const command of forUsers) program.addCommand(command());
  program
    .command('version')
    .description("print capn's version")
    .action(() => void process.stdout.write(`${manifest.version}\n`));
  addCompletion(program, async (what, flags) => (await import('./completion/values.js')).completionValues(what, flags));
  return program
    .commandsGroup('Run by the provider in its pods:')
    .addCommand(managerCommand())
    .addCommand(syncerCommand())
    .addCommand(commands.taskCommand());
}
