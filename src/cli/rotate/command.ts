import { Argument, Command } from 'commander';
import { clusterArgument, parseSeconds, withWaitFlags } from '../arguments.js';
import { hostFlagsOf, onHost, withHostFlags } from '../host/flags.js';
import type { RotateFlags, RotationSubject } from './rotate.js';

export function rotateCommand(): Command {
  return withWaitFlags(withHostFlags(new Command('rotate')))
    .summary("replace a tenant's CA or encryption key")
    .description(
      'Replaces the cluster CA, or the key that encrypts Secrets. The API stays up, and no workload restarts.',
    )
    .addArgument(clusterArgument())
    .addArgument(new Argument('<what>', 'what to replace').choices(['ca', 'encryption-key']))
    .option(
      '--overlap <duration>',
      'how long the old CA stays trusted once the new one signs (default: 1h)',
      parseSeconds,
    )
    .action(async (name: string, what: RotationSubject, flags: RotateFlags, command: Command) => {
      const { rotate } = await import('./rotate.js');
      await onHost(hostFlagsOf(command), (host) => rotate(host, name, what, flags));
    });
}
