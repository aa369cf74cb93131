import { Command } from 'commander';
import { hostFlagsOf, onHost, withHostFlags } from '../host/flags.js';
import { type Format, formatOption, printData, printNotice, table } from '../output.js';
import type { Summary } from './summary.js';

/** In the largest unit of which there are at least two. */
function ageOf(created: string | undefined, now: Date): string {
  const seconds = Math.max(0, (now.getTime() - Date.parse(created ?? '')) / 1000);
  const units = Object.entries({ d: 86_400, h: 3600, m: 60 });
  const [unit, size] = units.find(([, length]) => seconds >= 2 * length) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

function tableOf(summaries: readonly Summary[], withNamespace: boolean): string {
  const header = ['NAMESPACE', 'NAME', 'STATUS', 'VERSION', 'WORKERS', 'ENDPOINT', 'AGE'];
  const rows = summaries.map(({ namespace, name, status, version = '', workers, endpoint = '<none>', created }) => [
    namespace,
    name,
    status,
    version,
    `${workers.ready}/${workers.desired}`,
    endpoint,
    ageOf(created, new Date()),
  ]);
  return table([header, ...rows].map((row) => row.slice(withNamespace ? 0 : 1)));
}

export function listCommand(): Command {
  return withHostFlags(new Command('list'))
    .alias('ls')
    .description('list tenants')
    .option('-A, --all-namespaces', 'list the tenants of every namespace')
    .addOption(formatOption())
    .action(
      async ({ allNamespaces = false, output }: { allNamespaces?: boolean; output?: Format }, command: Command) => {
        const { summarize } = await import('./summary.js');
        await onHost(hostFlagsOf(command), async (host) => {
          const items = await summarize(host, allNamespaces);
          if (output) printData(output, { items });
          else if (items.length > 0) process.stdout.write(tableOf(items, allNamespaces));
          else printNotice(allNamespaces ? 'No tenants found.' : `No tenants found in namespace ${host.namespace}.`);
        });
      },
    );
}
