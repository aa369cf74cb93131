import { expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.js';
import { diagnostics, MANAGER, managerMetrics, managerPods } from '../../support/host.js';
import { kubectl } from '../../support/shell.js';
import type { Tenant } from '../../support/tenant.js';

/** The manager's own pod. */
export function manager(tenant: () => Tenant): void {
  test.concurrent('the manager serves its health and its metrics', async () => {
    expect(await diagnostics(MANAGER, '/healthz')).toBe('ok\n');
    expect(await diagnostics(MANAGER, '/readyz')).toBe('ok\n');
    const metrics = await managerMetrics();
    expect(metrics).toMatch(/^capn_leader 1$/m);
    expect(metrics).toMatch(/^capn_reconciles_total\{controller="NestedControlPlane".* [1-9]/m);
    expect(metrics).toMatch(/^process_resident_memory_bytes [1-9]/m);
    const series = (condition: string) =>
      `capn_tenant_condition{namespace="${tenant().namespace}",cluster="${tenant().name}",condition="${condition}"}`;
    await eventually(async () =>
      expect((await managerMetrics()).split('\n')).toEqual(
        expect.arrayContaining([`${series('Available')} 1`, `${series('Ready')} 1`, `${series('Paused')} 0`]),
      ),
    );
  });

  test.concurrent('the manager runs as a user, on a read-only root, with no capabilities', async () => {
    const [pod] = await managerPods();
    expect(pod?.spec?.containers[0]?.securityContext).toMatchObject({
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    });
    const script = `
    const root = require('fs').readFileSync('/proc/mounts', 'utf8').split('\\n').find((line) => line.split(' ')[1] === '/');
    console.log(process.getuid(), root.split(' ')[3].split(',')[0]);`;
    const output = await kubectl([
      'exec',
      '-n',
      'capn-system',
      pod?.metadata.name ?? '',
      '--',
      '/nodejs/bin/node',
      '-e',
      script,
    ]);
    expect(output).toBe('65532 ro\n');
  });
}
