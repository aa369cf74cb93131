import { readdirSync, readFileSync } from 'node:fs';

const TICKS_A_SECOND = 100;

function nameOf(commandLine: string): string {
  const [program = '', ...words] = commandLine.split('\0');
  if (words.includes('syncer')) return 'the syncer';
  return /(kube-apiserver|etcd)$/.test(program) ? 'API servers and etcd' : 'all else';
}

function spentSoFar(): Map<string, { name: string; seconds: number }> {
  const spent = new Map<string, { name: string; seconds: number }>();
  for (const pid of readdirSync('/proc').filter((entry) => /^\d+$/.test(entry))) {
    try {
      const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8')
        .replace(/^.*\) /, '')
        .split(' ')
        .slice(11);
      spent.set(pid, {
        name: nameOf(readFileSync(`/proc/${pid}/cmdline`, 'utf8')),
        seconds: (Number(user) + Number(system)) / TICKS_A_SECOND,
      });
    } catch {
      // It has just ended.
    }
  }
  return spent;
}

/** The returned function gives the processor seconds that the machine's processes have used since, in three groups. */
export function processorMeter(): () => Record<string, number> {
  const before = spentSoFar();
  return () => {
    const groups: Record<string, number> = {};
    for (const [pid, { name, seconds }] of spentSoFar())
      groups[name] = (groups[name] ?? 0) + seconds - (before.get(pid)?.seconds ?? 0);
    return groups;
  };
}
