import { writeFileSync } from 'node:fs';
import { Command } from 'commander';

export function taskCommand(): Command {
  return new Command('backup-task')
    .description('do one step of a backup or a restore')
    .argument('<task>', 'the task, as JSON')
    .action(async (task: string) => {
      const [{ perform }, { FOLDERS }] = await Promise.all([
        import('../../backup/perform.js'),
        import('../../backup/task.js'),
      ]);
      writeFileSync('/dev/termination-log', JSON.stringify(await perform(JSON.parse(task), FOLDERS)));
    });
}
