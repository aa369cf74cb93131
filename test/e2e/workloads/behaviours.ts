import { controllers } from './controllers.js';
import { dns } from './dns.js';
import { environment } from './environment.js';
import { extensions } from './extensions.js';
import { hostnames } from './hostnames.js';
import { identity } from './identity.js';
import { kubectl } from './kubectl.js';
import { monitoring } from './monitoring.js';
import { nodeProxy } from './node-proxy.js';
import { placement } from './placement.js';
import { pods } from './pods.js';
import { services } from './services.js';
import { storage } from './storage.js';
import { zookeeper } from './zookeeper.js';
import type { Target } from '../../support/workloads/target.js';

/**
 * What a plain cluster does. The run on the host proves each test right, and the runs on tenants prove them alike.
 * There is no `describe` for each area, because jest overlaps tests only within one. The slowest come first.
 */
export function behavesLikeACluster(target: () => Target): void {
  const areas = [
    monitoring,
    zookeeper,
    environment,
    storage,
    controllers,
    pods,
    placement,
    identity,
    hostnames,
    services,
    dns,
    kubectl,
    nodeProxy,
    extensions,
  ];
  for (const register of areas) register(target);
}
