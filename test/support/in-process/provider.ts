import { cpSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import type { Settings } from '../../../src/controllers/settings.js';
import { host as administrator } from '../host.js';
import { site } from '../site.js';
import { closeTenants } from '../tenant.js';
import { type Host, startHost } from './host.js';
import { managerOn, type Process, syncerOn } from './processes.js';
import * as tenants from './tenant.js';

export interface Provider {
  readonly host: Host;
  readonly manager: Process;
  readonly syncer: Process;
  /** Applies the default template, and waits until the tenant can be used. Each costs some seconds of CPU. */
  createTenant(options: tenants.TenantOptions): Promise<tenants.Tenant>;
  connectTenant(cluster: tenants.ClusterName): Promise<tenants.Tenant>;
}

function keepLogs({ server: { folder } }: Host, destination: string): void {
  mkdirSync(destination, { recursive: true });
  for (const name of readdirSync(folder))
    if (name.endsWith('.log')) cpSync(join(folder, name), join(destination, name));
}

/** Points all of `test/support`, and every program that a test runs, at this host. */
function becomeSite({ host: { server, network, proxy }, manager, syncer }: Provider): void {
  Object.assign(process.env, {
    KUBECONFIG: server.kubeconfig,
    PATH: `${server.tools}:${process.env.PATH}`,
    HTTPS_PROXY: proxy,
    NO_PROXY: '127.0.0.1',
    https_proxy: proxy,
    no_proxy: '127.0.0.1',
    KUBECACHEDIR: join(server.folder, 'kubectl'),
    CLUSTERCTL_DISABLE_VERSIONCHECK: 'true',
  });
  Object.assign(site, {
    manager,
    syncer,
    route: (url: string) => network.localUrl(url),
    volumes: join(server.folder, 'volumes'),
    auditLog: join(server.folder, 'audit.log'),
  });
}

/**
 * Gives a test file a host with the manager and the syncer running, from its first test to its last.
 * With CAPN_TEST_LOGS naming a folder, every program's log is left there.
 */
export function useProvider(settings: Partial<Settings> = {}): Provider {
  const connected: tenants.Tenant[] = [];
  const provider = {
    async connectTenant(cluster) {
      const tenant = await tenants.connectTenant(provider.host, cluster);
      connected.push(tenant);
      return tenant;
    },
    async createTenant(options) {
      await tenants.applyCluster(provider.host, options);
      await tenants.untilAvailable(provider.host, options);
      const tenant = await provider.connectTenant(options);
      await tenants.untilUsable(tenant);
      return tenant;
    },
  } as Provider;

  beforeAll(async () => {
    const host = await startHost();
    Object.assign(provider, { host, manager: managerOn(host, settings), syncer: syncerOn(host) });
    becomeSite(provider);
    await Promise.all([provider.manager.start(), provider.syncer.start()]);
  });
  afterAll(async () => {
    for (const { client } of connected) client.close();
    closeTenants();
    administrator.close();
    if (!provider.host) return;
    if (process.env.CAPN_TEST_LOGS) keepLogs(provider.host, process.env.CAPN_TEST_LOGS);
    await Promise.all([provider.manager.stop(), provider.syncer.stop()]).finally(() => provider.host.stop());
  });
  return provider;
}
