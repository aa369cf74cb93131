import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Command } from 'commander';
import { managerCommand } from './manager-command.js';
import { IGNORED_FLAGS, logLevelOf } from './operator-flags.js';
import type { ProcessFlags } from './process-command.js';
import { syncerCommand } from './syncer-command.js';

/** The flags of the Deployments, and then those that are added. */
function parsed(command: Command, ...added: string[]): ProcessFlags {
  command
    .exitOverride()
    .configureOutput({ writeErr: () => undefined })
    .action(() => undefined);
  const args = [command.name(), '--leader-elect', '--log-level=info', ...added];
  new Command().enablePositionalOptions().addCommand(command).parse(args, { from: 'user' });
  return command.opts();
}

// What cluster-api-operator 0.29 adds for each field of `spec.manager` that has no meaning here.
const MEANINGLESS = [
  '--nestedcluster.infrastructure.cluster.x-k8s.io-concurrency=3',
  '--health-addr=:9440',
  '--metrics-bind-addr=localhost:8080',
  '--webhook-host=0.0.0.0',
  '--webhook-cert-dir=/certs',
  '--profiler-address=localhost:6060',
  '--leader-election-id=capn-system/capn',
  '--leader-elect-lease-duration=30s',
  '--leader-elect-renew-deadline=20s',
  '--leader-elect-retry-period=5s',
  '--insecure-diagnostics=true',
  '--webhook-port=9443',
  '--sync-period=600s',
  '--feature-gates=ClusterTopology=true,MachinePool=false',
];

test.each([managerCommand, syncerCommand])('%p starts with the flags of cluster-api-operator', (command) => {
  const flags = parsed(command(), ...MEANINGLESS, '--v=0', '--leader-elect=true');
  expect(flags).toMatchObject({ ignored: MEANINGLESS, leaderElect: true, diagnosticsAddress: { port: 8080 } });
  expect(logLevelOf(flags)).toBe('info');
});

test('those that have a meaning here take effect', () => {
  const flags = parsed(managerCommand(), '--v=5', '--leader-elect=false', '--max-concurrent-reconciles=3');
  expect(flags).toMatchObject({ ignored: [], leaderElect: false, maxConcurrentReconciles: '3' });
  expect(logLevelOf(flags)).toBe('debug');
  expect(parsed(managerCommand()).leaderElect).toBe(true);
  expect(parsed(syncerCommand(), '--max-concurrent-reconciles=3', '--namespace=team').ignored).toHaveLength(2);
});

test.each([
  ['--servcie-cidr=10.0.0.0/16', /unknown option/],
  ['--v=high', /whole number/],
  ['--leader-elect=no', /true or false/],
])('%s is still refused', (flag, message) => {
  expect(() => parsed(managerCommand(), flag)).toThrow(message);
});

test('the manual names each flag that is ignored', () => {
  const manual = readFileSync('docs/reference/processes.md', 'utf8');
  expect(IGNORED_FLAGS.filter((flag) => !manual.includes(`\`--${flag}\``))).toEqual([]);
});
