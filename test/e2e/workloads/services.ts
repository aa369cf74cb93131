import { expect, test } from '@jest/globals';
import { ENDPOINT_SLICES, ENDPOINTS, NODES, type Pod, SERVICES, type Service } from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { read } from '../../support/host.js';
import { PORT, serviceSpec } from '../../support/workloads/manifests.js';
import { download, WAIT_SECONDS, untilAnswers } from '../../support/workloads/network.js';
import type { Space } from '../../support/workloads/space.js';
import { shared, type Target } from '../../support/workloads/target.js';

const SERVICE_NAME = 'kubernetes.io/service-name';

const addressOf = (pod: Pod) => pod.status?.podIP ?? '';

function pointEndpoints(space: Space, name: string, pod: Pod) {
  const targetRef = { kind: 'Pod', ...space.at(pod.metadata.name), uid: pod.metadata.uid };
  const subsets = [{ addresses: [{ ip: addressOf(pod), targetRef }], ports: [{ name: 'http', port: PORT }] }];
  return space.apply(ENDPOINTS, name, { subsets });
}

/** Waits for the pod `web` to answer at every address that the Service's type promises. */
function untilServed(space: Space, name: string): Promise<Service> {
  return eventually(async () => {
    const service = await space.read(SERVICES, name);
    const { spec, status } = service;
    expect(await download(spec?.clusterIP, 80)).toBe('web');
    if (spec?.type === 'ClusterIP') return service;
    const nodes = await space.target.client.list(NODES);
    expect(nodes).not.toEqual([]);
    for (const node of nodes) {
      const address = node.status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
      expect(await download(address, spec?.ports?.[0]?.nodePort)).toBe('web');
    }
    if (spec?.type === 'NodePort') return service;
    expect(await download(status?.loadBalancer?.ingress?.[0]?.ip, 80)).toBe('web');
    return service;
  }, WAIT_SECONDS);
}

export function services(target: () => Target): void {
  const backends = shared(async () => {
    const space = await target().namespace();
    const [web, other] = await Promise.all([space.runPod('web'), space.runPod('other')]);
    return { space, web, other };
  });

  test.concurrent.each(['ClusterIP', 'NodePort', 'LoadBalancer'])(
    'a %s Service answers as it was created',
    async (type) => {
      const { space } = await backends();
      const name = type.toLowerCase();
      const created = await space.create(SERVICES, name, { spec: serviceSpec('web', { type }) });
      const served = await untilServed(space, name);
      expect(served.metadata.uid).toBe(created.metadata.uid);
      expect(served.spec).toEqual(created.spec);
    },
  );

  test.concurrent('a Service goes from each type to each other type', async () => {
    const { space } = await backends();
    const [c, n, l, e] = ['ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName'];
    let before = await space.apply(SERVICES, 'shifting', { spec: serviceSpec('web') });
    for (const type of [n, l, e, c, l, n, e, l, c, e, n, c]) {
      const externalName = type === e ? space.dnsName('elsewhere') : undefined;
      const applied = await space.apply(SERVICES, 'shifting', { spec: serviceSpec('web', { type, externalName }) });
      const after = type === e ? applied : await untilServed(space, 'shifting');
      const kept = before.spec?.clusterIP ?? applied.spec?.clusterIP;
      expect([after.metadata.uid, after.spec?.type, after.spec?.clusterIP]).toEqual([
        before.metadata.uid,
        type,
        type === e ? undefined : kept,
      ]);
      before = after;
    }
    await space.until(SERVICES, 'shifting', ({ status }) => expect(status?.loadBalancer?.ingress).toBeUndefined());
  });

  test.concurrent('a Service with the traffic policies Local answers on the Node of its pod', async () => {
    const { space, web } = await backends();
    const nodeName = web.spec?.nodeName ?? '';
    const policies = { type: 'NodePort', internalTrafficPolicy: 'Local', externalTrafficPolicy: 'Local' };
    const { spec } = await space.create(SERVICES, 'local', { spec: serviceSpec('web', policies) });
    await space.runPod('neighbour', { nodeName });
    await space.untilPrints('neighbour', 'timeout 5 wget -qO- http://local/', /^web$/m);
    const { status } = await read(NODES, { name: nodeName }, space.target.client);
    const address = status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
    expect(web.status?.hostIP).toBe(address);
    await eventually(async () => expect(await download(address, spec?.ports?.[0]?.nodePort)).toBe('web'), WAIT_SECONDS);
  });

  test.concurrent('a Service keeps its UID and address under repeated server-side apply', async () => {
    const { space } = await backends();
    const apply = () => space.apply(SERVICES, 'applied', { spec: serviceSpec('web') });
    const first = await apply();
    for (let round = 0; round < 3; round++) {
      const { metadata, spec } = await apply();
      expect([metadata.uid, spec]).toEqual([first.metadata.uid, first.spec]);
      await untilAnswers(first.spec?.clusterIP, 80, 'web');
    }
  });

  test.concurrent('Services with generated names each keep the address that they were given', async () => {
    const { space } = await backends();
    for (const app of ['web', 'other']) {
      const created = await space.create(SERVICES, '', { metadata: { generateName: 'made-' }, spec: serviceSpec(app) });
      await untilAnswers(created.spec?.clusterIP, 80, app);
      const { metadata, spec } = await space.read(SERVICES, created.metadata.name);
      expect([metadata.uid, spec]).toEqual([created.metadata.uid, created.spec]);
    }
  });

  test.concurrent('a Service cannot take the address of another', async () => {
    const { space } = await backends();
    const clusterIP = (await space.create(SERVICES, 'holder', { spec: serviceSpec('web') })).spec?.clusterIP;
    const taking = space.create(SERVICES, 'taker', { spec: serviceSpec('other', { clusterIP }) });
    await expect(taking).rejects.toThrow(/already allocated/);
    await untilAnswers(clusterIP, 80, 'web');
  });

  test.concurrent('a Service selects no pod of another namespace', async () => {
    const [{ space, web }, elsewhere] = await Promise.all([backends(), target().namespace()]);
    await elsewhere.runPod('decoy', {}, { labels: { app: 'web' } });
    const theirs = await elsewhere.create(SERVICES, 'scoped', { spec: serviceSpec('web') });
    const ours = await space.create(SERVICES, 'scoped', { spec: serviceSpec('web') });
    await untilAnswers(theirs.spec?.clusterIP, 80, 'decoy');
    await untilAnswers(ours.spec?.clusterIP, 80, 'web');
    // Waiting for a run of right answers would in the end succeed by chance.
    for (let tries = 0; tries < 20; tries++) expect(await download(ours.spec?.clusterIP, 80)).toBe('web');
    await eventually(async () => {
      const slices = await space.list(ENDPOINT_SLICES, `${SERVICE_NAME}=scoped`);
      expect(slices.flatMap(({ endpoints }) => endpoints)).toMatchObject([{ addresses: [addressOf(web)] }]);
    });
  });

  test.concurrent('a Service with no selector follows its EndpointSlice, whatever the length of its name', async () => {
    const { space, web, other } = await backends();
    const name = 'sliced'.padEnd(63, 'x');
    const service = await space.create(SERVICES, name, { spec: serviceSpec(undefined) });
    for (const pod of [web, other]) {
      await space.apply(ENDPOINT_SLICES, 'by-hand', {
        metadata: { labels: { [SERVICE_NAME]: name } },
        addressType: 'IPv4',
        endpoints: [{ addresses: [addressOf(pod)], conditions: { ready: true } }],
        ports: [{ name: 'http', port: PORT }],
      });
      await untilAnswers(service.spec?.clusterIP, 80, pod.metadata.name);
    }
    expect((await space.read(SERVICES, name)).spec?.selector).toBeUndefined();
  });

  test.concurrent('a Service follows its Endpoints, then a selector that it gains, then its Endpoints again', async () => {
    const { space, other } = await backends();
    const clusterIP = (await space.create(SERVICES, 'fickle', { spec: serviceSpec(undefined) })).spec?.clusterIP;
    await pointEndpoints(space, 'fickle', other);
    await untilAnswers(clusterIP, 80, 'other');

    await space.patch(SERVICES, 'fickle', { spec: { selector: { app: 'web' } } });
    await untilAnswers(clusterIP, 80, 'web');

    await space.patch(SERVICES, 'fickle', { spec: { selector: null } });
    // Kubernetes leaves the selector's slices for the user to delete, and its controllers may not have stopped yet.
    const leftOver = `${SERVICE_NAME}=fickle,endpointslice.kubernetes.io/managed-by=endpointslice-controller.k8s.io`;
    await eventually(async () => {
      for (const slice of await space.list(ENDPOINT_SLICES, leftOver))
        await target().client.delete(ENDPOINT_SLICES, slice);
      await pointEndpoints(space, 'fickle', other);
      for (let tries = 0; tries < 20; tries++) expect(await download(clusterIP, 80)).toBe('other');
    }, WAIT_SECONDS);
    expect((await space.read(SERVICES, 'fickle')).spec?.clusterIP).toBe(clusterIP);
  });

  test.concurrent('Services whose 63-character names differ only at the end stay apart', async () => {
    const { space } = await backends();
    for (const [end, app] of [
      ['1', 'web'],
      ['2', 'other'],
    ] as const) {
      const name = end.padStart(63, 'n');
      const service = await space.create(SERVICES, name, { spec: serviceSpec(app) });
      await untilAnswers(service.spec?.clusterIP, 80, app);
      expect((await space.read(SERVICES, name)).spec).toEqual(service.spec);
    }
  });
}
