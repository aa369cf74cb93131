import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect } from '@jest/globals';
import type { NestedClusterSpec } from '../../src/api/nested-cluster.js';
import { tenantId } from '../../src/api/names.js';
import { sleep } from '../../src/kube/clock.js';
import * as core from '../../src/kube/resources.js';
import { createAuthority, issueCertificate } from '../../src/pki/certificate.js';
import { WEB_ACTIVATOR_LABEL } from '../../src/protocol/web-activator.js';
import { HTTP_ROUTES } from '../../src/syncer/kinds/ingress/withdrawal.js';
import { eventually } from './eventually.js';
import { allow, host, read, SYNCER } from './host.js';
import type { ClusterName, Tenant } from './tenant.js';
import { replicated } from './workloads/manifests.js';

// A tenant's web site behind the lab's Traefik.

const GATEWAY = { namespace: 'traefik', name: 'web' };
const PROTOCOL_ANNOTATION = 'nginx.ingress.kubernetes.io/backend-protocol';

/** Answers with its protocol and the length of the body, greets a WebSocket, and exits the moment that it is told to. */
const SERVER = `
const answer = (protocol) => (request, response) => {
  let length = 0;
  request.on('data', (chunk) => (length += chunk.length)).on('end', () => response.end(protocol + ' ' + length));
};
const greet = ({ headers }, socket) => {
  const accept = crypto.createHash('sha1').update(headers['sec-websocket-key'] + '258EAFA5-E914-47DA-95CA-C5AB0DC85B11');
  socket.on('error', () => {}).write('HTTP/1.1 101 OK\\r\\nupgrade: websocket\\r\\nconnection: Upgrade\\r\\n');
  socket.write('sec-websocket-accept: ' + accept.digest('base64') + '\\r\\n\\r\\n');
  socket.on('data', () => socket.write('\\x81\\x05hello', 'latin1'));
};
http2.createServer(answer('h2c')).listen(8081);
https.createServer({ cert: process.env.CERT, key: process.env.KEY }, answer('https')).listen(8443);
http.createServer({ keepAliveTimeout: 0 }, answer('http')).on('upgrade', greet).listen(8080);
process.on('SIGTERM', () => process.exit());
`;

export const hostnameOf = ({ namespace }: Pick<ClusterName, 'namespace'>, name: string) => `${name}.${namespace}.test`;

/** Allows a namespace what the site needs, and returns the settings with which its tenant asks for that. */
export async function allowSite(namespace: string): Promise<NestedClusterSpec> {
  const hostnames = [hostnameOf({ namespace }, '*')];
  await allow(namespace, { hostnames, gateways: [GATEWAY], annotations: [PROTOCOL_ANNOTATION] });
  return {
    ingress: { allowedHostnames: hostnames, allowedGateways: [GATEWAY] },
    allowedAnnotations: [PROTOCOL_ANNOTATION],
  };
}

export function ingressFor(tenant: ClusterName, name: string, service: string, port: number): core.Ingress {
  const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name: service, port: { number: port } } } }];
  return {
    metadata: { namespace: 'default', name },
    spec: { ingressClassName: 'traefik', rules: [{ host: hostnameOf(tenant, name), http: { paths } }] },
  };
}

/** Its hostnames begin with `plain` and `tls`, which have Ingresses, and `h2c`, which has a route. It admits only Traefik. */
export async function addSite(tenant: Tenant): Promise<void> {
  const { client } = tenant;
  const metadata = { namespace: 'default', name: 'site' };
  const validity = { now: new Date(), lifetimeSeconds: 86_400 };
  const { cert, key } = issueCertificate(
    createAuthority('site', validity),
    { commonName: 'site', usages: ['server'] },
    validity,
  );
  const main = {
    name: 'main',
    // The one image on the lab's nodes that has Node.js.
    image: (await read(core.DEPLOYMENTS, SYNCER)).spec?.template.spec?.containers[0]?.image,
    command: ['/nodejs/bin/node', '--eval', SERVER],
    env: Object.entries({ CERT: cert, KEY: key }).map(([name, value]) => ({ name, value })),
    ports: [{ name: 'http', containerPort: 8080 }],
    readinessProbe: { tcpSocket: { port: 'http' }, periodSeconds: 1 },
  };
  const selector = { app: 'site' };
  const ingress = [{ from: [{ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'traefik' } } }] }];
  await client.create(core.NETWORK_POLICIES, { metadata, spec: { podSelector: { matchLabels: selector }, ingress } });
  await client.create(core.DEPLOYMENTS, { metadata, spec: replicated('site', { containers: [main] }) });
  const ports = [
    { name: 'http', port: 80, targetPort: 'http' },
    { name: 'h2c', port: 81, targetPort: 8081, appProtocol: 'kubernetes.io/h2c' },
    { name: 'https', port: 443, targetPort: 8443 },
    { name: 'unrouted', port: 82, targetPort: 8082 },
  ];
  await client.create(core.SERVICES, { metadata, spec: { selector, ports } });
  await client.create(core.INGRESSES, ingressFor(tenant, 'plain', 'site', 80));
  const tls = ingressFor(tenant, 'tls', 'site', 443);
  await client.create(core.INGRESSES, {
    metadata: { ...tls.metadata, annotations: { [PROTOCOL_ANNOTATION]: 'HTTPS' } },
    spec: { ...tls.spec, ingressClassName: 'nginx' },
  });
  const rules = [{ backendRefs: [{ name: 'site', port: 81 }] }];
  const spec = { parentRefs: [GATEWAY], hostnames: [hostnameOf(tenant, 'h2c')], rules };
  await eventually(() => client.create(HTTP_ROUTES, { metadata, spec }));
}

export async function traefikAddress(): Promise<string> {
  const { status } = await read(core.SERVICES, { namespace: 'traefik', name: 'traefik' });
  return status?.loadBalancer?.ingress?.[0]?.ip ?? '';
}

/** The status and the body of the answer. It is a POST, which no proxy repeats after a failure. */
export async function post(to: { host: string; port?: number }, hostname: string, body = ''): Promise<string> {
  const options = { ...to, method: 'POST', headers: { host: hostname }, agent: false };
  const [response] = (await once(request(options).end(body), 'response')) as [IncomingMessage];
  return `${response.statusCode} ${(await text(response)).trim()}`;
}

export const visit = async (tenant: ClusterName, name: string, body?: string) =>
  post({ host: await traefikAddress() }, hostnameOf(tenant, name), body);

export const untilSiteAnswers = (tenant: ClusterName) =>
  eventually(async () => {
    const answers = await Promise.all(['plain', 'h2c', 'tls'].map((name) => visit(tenant, name)));
    expect(answers).toEqual(['200 http 0', '200 h2c 0', '200 https 0']);
  }, 120);

/** Sends requests at that interval, whether or not earlier ones have been answered, and returns the different answers. */
export async function answersDuring(
  tenant: ClusterName,
  milliseconds: number,
  work: () => Promise<unknown>,
): Promise<string[]> {
  const to = { host: await traefikAddress() };
  const answers: Promise<string>[] = [];
  const done = new AbortController();
  const working = work().finally(() => done.abort());
  working.catch(() => undefined);
  for (; !done.signal.aborted; await sleep(milliseconds, done.signal))
    answers.push(post(to, hostnameOf(tenant, 'plain')).catch(String));
  await working;
  return [...new Set(await Promise.all(answers))];
}

/** Those that add the syncer to the tenant's Services. */
export function webSlices({ namespace, name }: ClusterName): Promise<core.EndpointSlice[]> {
  return host.list(core.ENDPOINT_SLICES, { labelSelector: { [WEB_ACTIVATOR_LABEL]: tenantId(namespace, name) } });
}

export const untilSiteStopped = ({ namespace, name }: ClusterName) =>
  eventually(async () => {
    const pods = await host.list(core.PODS, { namespace: tenantId(namespace, name) });
    expect(pods.map(({ metadata }) => metadata.name).filter((pod) => pod.startsWith('site-'))).toEqual([]);
  });
