import { request } from 'node:https';
import { expect, test } from '@jest/globals';
import { loadEndpoint } from '../../../src/kube/endpoint.js';
import type { Target } from '../../support/workloads/target.js';

const SPDY = { connection: 'Upgrade', upgrade: 'SPDY/3.1' };
const COMMAND = { ...SPDY, 'x-stream-protocol-version': 'v4.channel.k8s.io' };
const FORWARD = { ...SPDY, 'x-stream-protocol-version': 'portforward.k8s.io' };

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
    const through = (node: string | undefined) =>
      Promise.all(
        Object.entries({
          [`containerLogs/${pod}/main`]: {},
          [`exec/${pod}/main?command=true&output=1`]: COMMAND,
          [`attach/${pod}/main?output=1`]: COMMAND,
          [`portForward/${pod}`]: FORWARD,
        }).map(([path, headers]) => statusOf(target(), `/api/v1/nodes/${node}/proxy/${path}`, headers)),
      );

    expect(await through(own)).toEqual([200, 101, 101, 101]);
    expect(await through(other)).toEqual([404, 404, 404, 404]);
  });
}
