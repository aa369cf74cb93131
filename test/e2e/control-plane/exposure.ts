import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { beforeAll, expect, test } from '@jest/globals';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { INGRESSES, NODES, resource, SECRETS, SERVICES } from '../../../src/kube/resources.js';
import { podLives } from '../../support/checks.js';
import { eventually } from '../../support/eventually.js';
import { allow, host, read, untilGone } from '../../support/host.js';
import { publish, publishTraefik } from '../../support/public-names.js';
import { applyCluster, connectTenant, type Tenant, untilCondition, untilSettled } from '../../support/tenant.js';
import { container, PORT, serve } from '../../support/workloads/manifests.js';
import { download } from '../../support/workloads/network.js';
import { during, ECHO, PROTOCOLS } from '../workloads/session.js';
import { Space } from '../../support/workloads/space.js';
import { createTarget } from '../../support/workloads/target.js';

const TLS_ROUTES = resource('gateway.networking.k8s.io/v1', 'TLSRoute', 'tlsroutes');
let namespace: string;
let tenant: Tenant;
let front: { namespace: string; name: string };
let pods: string[];

const defaultSpace = (through: Tenant) => new Space(createTarget({ ...through, domain: 'cluster.local' }), 'default');

async function expectStreams(space: Space): Promise<void> {
  await during(space, ['logs', 'shell', '-c', 'main', '--follow'], {}, (session) => session.until(/^started$/m));
  for (const { webSockets } of PROTOCOLS) {
    const env = { KUBECTL_REMOTE_COMMAND_WEBSOCKETS: webSockets, KUBECTL_PORT_FORWARD_WEBSOCKETS: webSockets };
    const exec = space.kubectl(['exec', '-i', 'shell', '-c', 'main', '--', 'sh', '-c', 'cat; exit 3'], {
      env,
      input: 'back',
    });
    await expect(exec).rejects.toMatchObject({ exitCode: 3, stdout: 'back' });
    await during(space, ['attach', '-i', 'shell', '-c', 'echo'], env, (session) => session.until(/^got it$/m, 'it'));
    await during(space, ['port-forward', 'shell', `:${PORT}`], env, async (session) => {
      const [, port] = await session.until(/127\.0\.0\.1:(\d+)/);
      expect(await download('127.0.0.1', Number(port))).toBe('shell');
    });
  }
}

const expose = (variables: Record<string, string>) => applyCluster({ namespace, name: 'demo', variables });

async function expectReachedAt(server: string): Promise<void> {
  await untilSettled(tenant);
  const outside = await connectTenant(tenant, 'kubeconfig-external');
  const view = JSON.parse(await outside.kubectl(['config', 'view', '--minify', '-o=json']));
  expect(view.clusters[0].cluster).toEqual({ server, 'certificate-authority-data': 'DATA+OMITTED' });
  const whoami = ['auth', 'whoami', '--request-timeout=5s', '-o=jsonpath={.status.userInfo.username}'];
  expect(await eventually(() => outside.kubectl(whoami))).toBe('kubernetes-admin');
  await expectStreams(defaultSpace(outside));
}

/** For a default tenant named `demo`, which it leaves unexposed again. */
export function exposure(shared: () => Tenant): void {
  beforeAll(async () => {
    tenant = shared();
    namespace = tenant.namespace;
    front = { namespace, name: 'demo-apiserver' };
    await allow(namespace, { controlPlane: { annotations: ['example.test/scheme'] } });
    pods = await podLives(tenant);
    const containers = [container(`echo started; ${serve()}`), container(ECHO, { name: 'echo', stdin: true })];
    const space = defaultSpace(tenant);
    await eventually(() => space.createPod('shell', { containers }));
    await space.untilReady('shell');
  });

  test('the kubeconfig has a context for a port-forward', async () => {
    const forward = spawn('kubectl', ['port-forward', '-n', namespace, 'service/demo-apiserver', '6443'], {
      stdio: 'ignore',
    });
    const ended = once(forward, 'exit');
    try {
      const context = '--context=demo-admin@demo-port-forward';
      expect(await eventually(() => tenant.kubectl([context, 'get', 'namespace/default', '-o=name']))).toBe(
        'namespace/default\n',
      );
      expect(await tenant.kubectl([context, 'config', 'view', '--minify'])).toContain('server: https://127.0.0.1:6443');
    } finally {
      forward.kill();
      await ended;
    }
  });

  test('LoadBalancer with one port', async () => {
    const exposure = { type: 'LoadBalancer', service: { port: 8443 } } as const;
    await applyCluster({ namespace, name: 'demo', controlPlane: { exposure } });
    await untilSettled(tenant);
    const { spec, status } = await read(SERVICES, { namespace, name: 'demo-apiserver-lb' });
    expect([spec?.ports?.length, (await read(SERVICES, front)).spec?.type]).toEqual([1, 'ClusterIP']);
    await expectReachedAt(`https://${status?.loadBalancer?.ingress?.[0]?.ip}:8443`);
  });

  test('NodePort', async () => {
    await expose({ CAPN_EXPOSURE: 'NodePort' });
    await untilSettled(tenant);
    await untilGone(SERVICES, { namespace, name: 'demo-apiserver-lb' });
    const [node] = await host.list(NODES);
    const address = node?.status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
    const port = (await read(SERVICES, front)).spec?.ports?.find((one) => one.port === 6443)?.nodePort;
    await expectReachedAt(`https://${address}:${port}`);
  });

  test('LoadBalancer, whose long hostname arrives late', async () => {
    await expose({
      CAPN_EXPOSURE: 'LoadBalancer',
      CAPN_SERVICE_ANNOTATIONS: '{"example.test/scheme": "internal"}',
      CAPN_LOAD_BALANCER_CLASS: 'example.test/slow',
      CAPN_LOAD_BALANCER_SOURCE_RANGES: '["10.0.0.0/8"]',
    });
    const waiting = { reason: 'WaitingForAddress', message: /Service demo-apiserver/ };
    await untilCondition(NESTED_CONTROL_PLANES, tenant, 'EndpointReady', waiting);
    const service = await read(SERVICES, front);
    expect(service).toMatchObject({
      metadata: { annotations: { 'example.test/scheme': 'internal' } },
      spec: { type: 'LoadBalancer', loadBalancerClass: 'example.test/slow', loadBalancerSourceRanges: ['10.0.0.0/8'] },
    });

    // As the lab does it, so that the address is no other Service's.
    const ip = (service.spec?.clusterIP ?? '').replace(/^10\.96/, '10.98');
    const hostname = await publish(namespace, 'b'.repeat(70 - `.${namespace}.svc.cluster.local`.length), ip);
    expect(hostname).toHaveLength(70);
    await host.patch(
      SERVICES,
      front,
      { status: { loadBalancer: { ingress: [{ hostname, ip }] } } },
      { subresource: 'status' },
    );
    await expectReachedAt(`https://${hostname}:6443`);
  });

  test('Ingress', async () => {
    const name = await publishTraefik(namespace, 'by-ingress');
    await expose({ CAPN_EXPOSURE: 'Ingress', CAPN_EXPOSURE_HOST: name, CAPN_INGRESS_CLASS: 'nginx' });
    await expectReachedAt(`https://${name}:443`);
    const { metadata, spec } = await read(SERVICES, front);
    expect(spec?.type).toBe('ClusterIP');
    expect(Object.keys(metadata.annotations ?? {})).not.toContain('example.test/scheme');
  });

  test('TLSRoute, in place of the Ingress', async () => {
    const name = await publishTraefik(namespace, 'by-route');
    const gateways = '[{"namespace": "traefik", "name": "passthrough"}]';
    await expose({ CAPN_EXPOSURE: 'TLSRoute', CAPN_EXPOSURE_HOST: name, CAPN_GATEWAYS: gateways });
    await untilGone(INGRESSES, front);
    await expectReachedAt(`https://${name}:443`);
    await read(TLS_ROUTES, front);
  });

  test('going back to ClusterIP removes the route and the outside kubeconfig', async () => {
    await expose({});
    await untilGone(TLS_ROUTES, front);
    await untilGone(SECRETS, { namespace, name: 'demo-kubeconfig-external' });
    await untilSettled(tenant);
    expect((await read(NESTED_CONTROL_PLANES, tenant)).status?.externalEndpoint).toBeUndefined();
  });

  test('none of this restarts a pod', async () => {
    expect(await podLives(tenant)).toEqual(pods);
  });
}
