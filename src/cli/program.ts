import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { backupCommand, prepareMoveCommand, restoreCommand } from './backup/commands.js';
import { addCompletion } from './completion/command.js';
import { connectCommand } from './connect/command.js';
import { createCommand } from './create/command.js';
import { deleteCommand } from './delete/command.js';
import { doctorCommand } from './doctor/command.js';
import { withHostFlags } from './host/flags.js';
import { imagesCommand } from './images/command.js';
import { installCommand } from './install/command.js';
import { listCommand } from './list/command.js';
import { managerCommand } from './processes/manager-command.js';
import { syncerCommand } from './processes/syncer-command.js';
import { taskCommand } from './processes/task-command.js';
import { rotateCommand } from './rotate/command.js';
import { sleepCommand, wakeCommand } from './sleep/commands.js';
import { validateCommand } from './validate/command.js';

export function createProgram(name = 'capn'): Command {
  const program = withHostFlags(new Command(name))
    .description('Kubernetes clusters inside a Kubernetes cluster, through Cluster API')
    .version(manifest.version)
    .enablePositionalOptions();
  const commands = [
    installCommand,
    createCommand,
    connectCommand,
    listCommand,
    deleteCommand,
    sleepCommand,
    wakeCommand,
    backupCommand,
    restoreCommand,
    rotateCommand,
    prepareMoveCommand,
    doctorCommand,
    validateCommand,
    imagesCommand,
  ];
  for (const command of commands) program.addCommand(command());
  program
    .command('version')
    .description("print capn's version")
    .action(() => void process.stdout.write(`${manifest.version}\n`));
  addCompletion(program, async (what, flags) => (await import('./completion/values.js')).completionValues(what, flags));
  return program
    .commandsGroup('Run by the provider in its pods:')
    .addCommand(managerCommand())
    .addCommand(syncerCommand())
    .addCommand(taskCommand());
}
