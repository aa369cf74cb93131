import { expect, test } from '@jest/globals';
import { type Pod, SERVICES } from '../../../src/kube/resources.js';
import { read } from '../../support/host.js';
import { serviceSpec } from '../../support/workloads/manifests.js';
import { fileOf, labTest } from '../../support/workloads/network.js';
import type { Space } from '../../support/workloads/space.js';
import { shared, type Target } from '../../support/workloads/target.js';

async function resolverOf(pod: Pod) {
  const lines = (await fileOf(pod, '/etc/resolv.conf'))?.split('\n').map((line) => line.split(' ')) ?? [];
  const values = (key: string) => lines.flatMap(([first, ...rest]) => (first === key ? rest : []));
  return { servers: values('nameserver'), searches: values('search'), options: values('options').sort() };
}

async function clusterResolver(space: Space) {
  const {
    name,
    target: { client, domain },
  } = space;
  const ofNode = await resolverOf(await space.runPod('as-node', { dnsPolicy: 'Default' }));
  const { spec } = await read(SERVICES, { namespace: 'kube-system', name: 'kube-dns' }, client);
  return {
    servers: [spec?.clusterIP],
    searches: [`${name}.svc.${domain}`, `svc.${domain}`, domain, ...ofNode.searches],
    options: ['ndots:5'],
  };
}

/** An address from the range kept for documentation. These pods never look anything up. */
const OTHER_SERVER = '203.0.113.53';

export function dns(target: () => Target): void {
  const site = shared(async () => {
    const space = await target().namespace();
    await space.create(SERVICES, 'web', { spec: serviceSpec('server') });
    await space.create(SERVICES, 'headless', { spec: serviceSpec('server', { clusterIP: 'None' }) });
    await space.create(SERVICES, 'alias', { spec: { type: 'ExternalName', externalName: space.dnsName('web') } });
    const [pod, resolver] = await Promise.all([space.runPod('server'), clusterResolver(space)]);
    return { space, pod, resolver };
  });

  test.concurrent("a pod has its cluster's name server, search domains and ndots, and its node's domains", async () => {
    const { pod, resolver } = await site();
    expect(await resolverOf(pod)).toEqual(resolver);
  });

  test.concurrent('a Service resolves by its short and full names, and so does the API', async () => {
    const { space } = await site();
    for (const name of ['web', `web.${space.name}`, `web.${space.name}.svc`, space.dnsName('web')]) {
      await space.untilPrints('server', `wget -qO- http://${name}/`, /^server$/m);
    }
    const api = await read(SERVICES, { namespace: 'default', name: 'kubernetes' }, target().client);
    expect(api.spec?.ports).toMatchObject([{ name: 'https', port: 443 }]);
    const lookup = `nslookup -type=a kubernetes.default.svc.${target().domain}`;
    await space.untilPrints('server', lookup, `Address: ${api.spec?.clusterIP}\n`);
  });

  labTest("an outside name resolves through the node's resolver", async () => {
    const { space, resolver } = await site();
    await space.untilPrints('server', 'nslookup -type=a www.outside.test', 'Address: 203.0.113.80\n');
    expect(resolver.searches.at(-1)).toBe('outside.test');
    await space.untilPrints('server', 'nslookup -type=a absent.outside.test || true', 'NXDOMAIN');
  });

  test.concurrent('a headless Service resolves to its pod', async () => {
    const { space, pod } = await site();
    await space.untilPrints(
      'server',
      `nslookup -type=a ${space.dnsName('headless')}`,
      `Address: ${pod.status?.podIP}\n`,
    );
    expect((await space.read(SERVICES, 'headless')).spec?.clusterIP).toBe('None');
  });

  test.concurrent('an ExternalName Service is an alias', async () => {
    const { space } = await site();
    const lookup = `nslookup -type=cname ${space.dnsName('alias')}`;
    await space.untilPrints('server', lookup, `canonical name = ${space.dnsName('web')}`);
    await space.untilPrints('server', 'wget -qO- http://alias/', /^server$/m);
    expect((await space.read(SERVICES, 'alias')).spec?.clusterIP).toBeUndefined();
  });

  test.concurrent("a pod's dnsConfig is merged with its cluster's", async () => {
    const { space, resolver } = await site();
    const options = [{ name: 'ndots', value: '2' }, { name: 'edns0' }];
    const pod = await space.runPod('merged', {
      dnsConfig: { nameservers: [OTHER_SERVER], searches: ['corp.test'], options },
    });
    const { servers, searches } = resolver;
    expect(await resolverOf(pod)).toEqual({
      servers: [...servers, OTHER_SERVER],
      searches: [...searches, 'corp.test'],
      options: ['edns0', 'ndots:2'],
    });
  });

  test.concurrent('a pod with DNS policy None has only its own dnsConfig', async () => {
    const { space } = await site();
    const dnsConfig = { nameservers: [OTHER_SERVER], searches: ['corp.test'] };
    const pod = await space.runPod('alone', { dnsPolicy: 'None', dnsConfig });
    expect(await resolverOf(pod)).toEqual({ servers: [OTHER_SERVER], searches: ['corp.test'], options: [] });
  });
}
