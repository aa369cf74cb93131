import { request } from 'node:https';
import { expect, test } from '@jest/globals';
import { AUDIT_PATH, NODE_PROXY_ADMISSION_PATH, SERVICE_ADMISSION_PATH } from '../../../src/api/names.js';
import { loadEndpoint } from '../../../src/kube/endpoint.js';
import type { Target } from '../../support/workloads/target.js';

const FORWARD = { connection: 'Upgrade', upgrade: 'SPDY/3.1', 'x-stream-protocol-version': 'portforward.k8s.io' };

async function statusOf({ kubeconfig }: Target, path: string, asked: object): Promise<number | undefined> {
  const endpoint = loadEndpoint(kubeconfig);
  const { tls, headers } = await endpoint.credentials();
  return new Promise((resolve, reject) => {
    const outgoing = request(endpoint.server, { ...tls, path, agent: false, headers: { ...headers, ...asked } });
    for (const event of ['response', 'upgrade'] as const)
      outgoing.on(event, ({ statusCode, socket }) => {
        resolve(statusCode);
        socket.destroy();
      });
    outgoing.on('error', reject).end();
  });
}

export function nodeProxy(target: () => Target): void {
  test.concurrent("a Node's proxy reaches its own pods, and no other Node's", async () => {
    const space = await target().namespace();
    const own = (await space.runPod('here')).spec?.nodeName;
    const apart = { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app: 'here' } } };
    const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } };
    const other = (await space.runPod('there', { affinity })).spec?.nodeName;
    const pod = `${space.name}/here`;
    // An API server drops the query of an upgrade here, so an exec or an attach fails on any Node.
    const through = async (node: string | undefined) => [
      await statusOf(target(), `/api/v1/nodes/${node}/proxy/containerLogs/${pod}/main`, {}),
      await statusOf(target(), `/api/v1/nodes/${node}/proxy/portForward/${pod}`, FORWARD),
    ];

    expect(await through(own)).toEqual([200, 101]);
    expect(await through(other)).toEqual([404, 404]);
    // What the API server asks of the gateway for itself is not for users.
    for (const path of [AUDIT_PATH, NODE_PROXY_ADMISSION_PATH, SERVICE_ADMISSION_PATH])
      expect(await statusOf(target(), `/api/v1/nodes/${own}/proxy${path}`, {})).toBe(404);
  });
}
