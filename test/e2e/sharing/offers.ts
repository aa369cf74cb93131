import { createHash, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { get as getHttp, type IncomingMessage } from 'node:http';
import { get as getHttps } from 'node:https';
import { text } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { beforeAll, expect, test } from '@jest/globals';
import { NESTED_ALLOWANCES } from '../../../src/api/nested-allowance.js';
import { NESTED_CLUSTERS, type NestedClusterSpec } from '../../../src/api/nested-cluster.js';
import { encodeSecretData, type KubeObject } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { createAuthority, issueCertificate } from '../../../src/pki/certificate.js';
import { eventually } from '../../support/eventually.js';
import { allow, host, read, uniqueName } from '../../support/host.js';
import { onHost } from '../../support/syncer.js';
import { type Tenant, untilCondition } from '../../support/tenant.js';
import { container, replicated, serviceSpec } from '../../support/workloads/manifests.js';
import { WAIT_SECONDS } from '../../support/workloads/network.js';
import type { Space } from '../../support/workloads/space.js';
import type { Neighbours } from './neighbours.js';

const id = uniqueName('offers');
const DOMAIN = `${id}.test`;
const GATEWAY = { namespace: 'traefik', name: 'web' };
const AUTH = 'nginx.ingress.kubernetes.io/auth-';
const ROUTES = core.resource<KubeObject & { spec: object }>('gateway.networking.k8s.io/v1', 'HTTPRoute', 'httproutes');

/** Allows a namespace what these tests use, and returns the settings with which its tenant asks for that. */
export async function offerTo(namespace: string, hostSpace: Space): Promise<NestedClusterSpec> {
  await hostSpace.create(core.SERVICES, 'cache', { spec: serviceSpec('on-host') });
  const source = { kind: 'Service', namespace: hostSpace.name } as const;
  await allow(namespace, { hostnames: [`*.${DOMAIN}`], gateways: [GATEWAY] });
  await allow(namespace, { annotations: [`${AUTH}*`], imports: [{ ...source, name: '*' }] });
  return {
    ingress: { allowedHostnames: [`*.${DOMAIN}`], allowedGateways: [GATEWAY] },
    allowedAnnotations: [`${AUTH}*`],
    imports: [{ ...source, name: 'cache', toNamespace: 'platform' }],
  };
}

/** Through the host's ingress controller, with TLS if a CA is given. */
async function responseFrom(hostname: string, ca?: string, auth?: string) {
  const { status } = await read(core.SERVICES, { namespace: 'traefik', name: 'traefik' });
  const options = {
    host: status?.loadBalancer?.ingress?.[0]?.ip,
    headers: { host: hostname },
    auth,
    agent: false,
    signal: AbortSignal.timeout(5000),
  };
  const request = ca ? getHttps({ ...options, servername: hostname, ca }) : getHttp(options);
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const serial = ca && (response.socket as TLSSocket).getPeerX509Certificate()?.serialNumber;
  return { status: response.statusCode, body: (await text(response)).trim(), serial };
}

const untilResponse = (hostname: string, wanted: Record<string, unknown>, ca?: string) =>
  eventually(async () => expect(await responseFrom(hostname, ca)).toMatchObject(wanted));

export function offers(given: () => Neighbours): void {
  let tenant: Tenant;
  let space: Space;

  beforeAll(() => {
    ({ theirs: tenant, theirSpace: space } = given());
  });

  test.concurrent("kubectl top shows the tenant's pods alone, and an autoscaler follows them", async () => {
    const busy = container(`trap 'exit 0' TERM; (while :; do :; done) & wait`, {
      resources: { requests: { cpu: '10m' }, limits: { cpu: '50m' } },
    });
    await space.create(core.DEPLOYMENTS, 'busy', { spec: replicated('busy', { containers: [busy] }) });
    await eventually(() => space.kubectl(['autoscale', 'deployment/busy', '--max=2', '--cpu=50%']));
    await space.untilPods('busy', 2);
    const top = async (...args: string[]) =>
      (await space.kubectl(['top', ...args, '--no-headers']))
        .trim()
        .split('\n')
        .map((line) => line.split(/\s+/));
    await eventually(async () => {
      const shown = (await top('pods', '--all-namespaces')).map(([namespace, name]) => `${namespace}/${name}`);
      const own = (await tenant.client.list(core.PODS)).map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
      expect(own).toEqual(expect.arrayContaining(shown));
      expect(shown).toContain(`${space.name}/web`);
    }, WAIT_SECONDS);
    expect((await top('pods', '--selector=app in (web)')).map(([name]) => name)).toEqual(['web']);
    expect((await top('pod', 'web', '--containers')).map((row) => row.slice(0, 2))).toEqual([['web', 'main']]);
    const [node] = await tenant.client.list(core.NODES);
    expect((await top('nodes')).map((row) => row.slice(0, 2))).toEqual([
      [node?.metadata.name, expect.stringMatching(/^[1-9]\d*m$/)],
    ]);
    await expect(space.kubectl(['top', 'pods', '--as=nobody'])).rejects.toThrow(/forbidden/i);
    await space.kubectl(['delete', 'deployment/busy']);
  });

  test.concurrent('an Ingress serves its allowed hostnames with its own certificate, and no others', async () => {
    const [hostname, foreign] = [`shop.${DOMAIN}`, `bank.${id}.example`];
    const validity = { now: new Date(), lifetimeSeconds: 86_400 };
    const authority = createAuthority('shop', validity);
    const renew = async () => {
      const { cert, key } = issueCertificate(
        authority,
        { commonName: 'shop', usages: ['server'], altNames: [hostname] },
        validity,
      );
      await space.apply(core.SECRETS, 'tls', {
        type: 'kubernetes.io/tls',
        data: encodeSecretData({ 'tls.crt': cert, 'tls.key': key }),
      });
      await untilResponse(hostname, { body: 'web', serial: new X509Certificate(cert).serialNumber }, authority.cert);
    };
    await eventually(() => read(core.INGRESS_CLASSES, { name: 'traefik' }, tenant.client));
    const http = {
      paths: [{ path: '/', pathType: 'Prefix', backend: { service: { name: 'web', port: { name: 'http' } } } }],
    };
    const spec = {
      ingressClassName: 'traefik',
      rules: [hostname, foreign].map((name) => ({ host: name, http })),
      tls: [{ hosts: [hostname], secretName: 'tls' }],
    };
    const ingress = await space.create(core.INGRESSES, 'shop', { spec });
    await renew();
    await renew();
    await space.until(core.INGRESSES, 'shop', { status: { loadBalancer: { ingress: [{ ip: expect.any(String) }] } } });
    await space.untilEvent(ingress, 'NotAllowed', /bank\..*spec\.ingress\.allowedHostnames/);
    expect((await responseFrom(foreign)).status).toBe(404);

    await tenant.client.create(core.INGRESS_CLASSES, {
      metadata: { name: 'own' },
      spec: { controller: 'example.test/own' },
    });
    await space.patch(core.INGRESSES, 'shop', { spec: { ingressClassName: 'own' } });
    await untilResponse(hostname, { status: 404 });
    await eventually(async () =>
      expect(await onHost(tenant, core.SECRETS, { metadata: space.at('tls') })).toBeUndefined(),
    );
    await space.patch(core.INGRESSES, 'shop', { spec: { ingressClassName: 'traefik' } });
    await untilResponse(hostname, { body: 'web' });
  });

  test.concurrent('an Ingress with a password asks for it, and is not served without its Secret', async () => {
    const hostname = `staff.${DOMAIN}`;
    const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name: 'web', port: { number: 80 } } } }];
    const ingress = await space.create(core.INGRESSES, 'staff', {
      metadata: { annotations: { [`${AUTH}type`]: 'basic', [`${AUTH}secret`]: 'users' } },
      spec: { ingressClassName: 'nginx', rules: [{ host: hostname, http: { paths } }] },
    });
    await space.untilEvent(ingress, 'Waiting', /not served.*Secret .*\/users/);
    expect((await responseFrom(hostname)).status).toBe(404);

    const auth = `ada:{SHA}${createHash('sha1').update('sesame').digest('base64')}`;
    const users = await space.create(core.SECRETS, 'users', { data: encodeSecretData({ auth }) });
    await untilResponse(hostname, { status: 401 });
    expect((await responseFrom(hostname, undefined, 'ada:wrong')).status).toBe(401);
    await eventually(async () => expect((await responseFrom(hostname, undefined, 'ada:sesame')).body).toBe('web'));

    await space.remove(core.SECRETS, users);
    await untilResponse(hostname, { status: 404 });
  });

  test.concurrent("an HTTPRoute attaches to the host's Gateway, and shows its status", async () => {
    const spec = (name: string, parent = GATEWAY) => ({
      parentRefs: [parent],
      hostnames: [`${name}.${DOMAIN}`],
      rules: [{ backendRefs: [{ name: 'web', port: 80 }] }],
    });
    await eventually(() => space.create(ROUTES, 'route', { spec: spec('route') }));
    await untilResponse(`route.${DOMAIN}`, { body: 'web' });
    const conditions = expect.arrayContaining([
      expect.objectContaining({ type: 'Accepted', status: 'True', observedGeneration: 1 }),
    ]);
    await space.until(ROUTES, 'route', { status: { parents: [{ parentRef: GATEWAY, conditions }] } });
    const stray = await space.create(ROUTES, 'stray', { spec: spec('stray', { ...GATEWAY, name: 'passthrough' }) });
    await space.untilEvent(stray, 'NotAllowed', /traefik\/passthrough.*spec\.ingress\.allowedGateways/);
    expect(await onHost(tenant, ROUTES, stray)).toBeUndefined();
  });

  test.concurrent('an Ingress and a route lead to a headless Service, and to an ExternalName within the tenant', async () => {
    const elsewhere = await space.target.namespace();
    const alias = (externalName: string) => ({ spec: { type: 'ExternalName', externalName } });
    await space.create(core.SERVICES, 'members', { spec: serviceSpec('web', { clusterIP: 'None' }) });
    await elsewhere.create(core.SERVICES, 'alias', alias(space.dnsName('web')));
    const rule = (name: string) => ({
      host: `${name}.${DOMAIN}`,
      http: { paths: [{ path: '/', pathType: 'Prefix', backend: { service: { name, port: { number: 80 } } } }] },
    });
    const publish = (where: Space, name: string) =>
      where.create(core.INGRESSES, name, { spec: { ingressClassName: 'traefik', rules: [rule(name)] } });
    const [, aliased] = await Promise.all([publish(space, 'members'), publish(elsewhere, 'alias')]);
    const rules = [{ backendRefs: [{ name: 'members', port: 80 }] }];
    const spec = { parentRefs: [GATEWAY], hostnames: [`routed.${DOMAIN}`], rules };
    await eventually(() => space.create(ROUTES, 'members', { spec }));
    for (const name of ['members', 'alias', 'routed']) await untilResponse(`${name}.${DOMAIN}`, { body: 'web' });

    await elsewhere.patch(core.SERVICES, 'alias', alias(given().hostSpace.dnsName('cache')));
    await elsewhere.untilEvent(aliased, 'NotSupported', /backend alias.*no Service of this cluster/);
    await untilResponse(`alias.${DOMAIN}`, { status: 404 });
  });

  test.concurrent("an imported Service leads to the host's pod", async () => {
    await untilCondition(NESTED_CLUSTERS, tenant, 'ImportsReady');
    await space.untilPrints('web', 'wget -qO- http://cache.platform/', 'on-host');
  });

  test('a hostname that is taken back is no longer served', async () => {
    for (const allowance of await host.list(NESTED_ALLOWANCES))
      if (allowance.spec.hostnames?.includes(`*.${DOMAIN}`)) await host.delete(NESTED_ALLOWANCES, allowance);
    await Promise.all(['shop', 'route'].map((name) => untilResponse(`${name}.${DOMAIN}`, { status: 404 })));
  });
}
