import type { IncomingMessage } from 'node:http';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import type { KubeObject, Resource } from '../../../src/kube/objects.js';
import { CONFIG_MAPS, resource, SERVICES } from '../../../src/kube/resources.js';
import { createAuthority, issueCertificate } from '../../../src/pki/certificate.js';
import { eventually } from '../../support/eventually.js';
import { IN_LAB } from '../../support/site.js';
import { API_SERVICES, DEFINITIONS, MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS } from '../../support/workloads/kinds.js';
import { container } from '../../support/workloads/manifests.js';
import { labTest, listenForPods, WAIT_SECONDS } from '../../support/workloads/network.js';
import { shared, type Target } from '../../support/workloads/target.js';

interface Review {
  readonly request: { uid: string; desiredAPIVersion?: string; objects?: object[] };
}

const PATCH = [{ op: 'add', path: '/data', value: { added: 'by the webhook' } }];

const WEBHOOKS: Record<string, (request: Review['request']) => object> = {
  '/mutate': () => ({ allowed: true, patchType: 'JSONPatch', patch: btoa(JSON.stringify(PATCH)) }),
  '/validate': () => ({ allowed: false, status: { message: 'not on my watch' } }),
  '/convert': ({ objects, desiredAPIVersion: apiVersion }) => ({
    result: { status: 'Success' },
    convertedObjects: objects?.map((object) => ({ ...object, apiVersion, convertedTo: apiVersion })),
  }),
};

async function answer(request: IncomingMessage, group: string): Promise<object | undefined> {
  const path = request.url?.split('?')[0] ?? '';
  if (path === `/apis/${group}/v1`) {
    return { apiVersion: 'v1', kind: 'APIResourceList', groupVersion: `${group}/v1`, resources: [] };
  }
  if (path === `/apis/${group}/v1/greeting`) return { hello: request.headers['x-remote-user'] };
  const webhook = WEBHOOKS[path];
  if (!webhook) return undefined;
  const review = (await json(request)) as Review;
  return { ...review, request: undefined, response: { uid: review.request.uid, ...webhook(review.request) } };
}

/** BusyBox has no TLS, so the pod behind the Service only relays to a server in this process. */
export async function startExtension(target: Target) {
  const space = await target.namespace();
  const group = `api.${space.name}.test`;
  const validity = { now: new Date(), lifetimeSeconds: 86_400 };
  const authority = createAuthority('extension-ca', validity);
  const altNames = [`extension.${space.name}.svc`];
  const serving = issueCertificate(authority, { commonName: 'extension', usages: ['server'], altNames }, validity);
  const server = createServer(serving, (request, response) => {
    answer(request, group).then(
      (body) => response.writeHead(body ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
      () => response.destroy(),
    );
  });
  // The API server keeps its connections open, which must not keep this process alive.
  server.on('connection', (socket: { unref(): void }) => socket.unref());
  const { address, port } = await listenForPods(server);

  const relay = container(`trap 'exit 0' TERM; nc -ll -p 8443 -e nc ${address} ${port} & wait`);
  await space.create(SERVICES, 'extension', {
    spec: { selector: { app: 'relay' }, ports: [{ port: 443, targetPort: 8443 }] },
  });
  await space.runPod('relay', { containers: [relay] });
  const service = space.at('extension');
  const caBundle = btoa(authority.cert);
  return {
    space,
    group,
    service,
    caBundle,
    clientConfig: (path: string) => ({ caBundle, service: { ...service, path } }),
  };
}

export function extensions(target: () => Target): void {
  const extension = shared(() => startExtension(target()));

  /** Has a cluster-wide object for as long as the check takes to pass. */
  async function registered<T extends KubeObject>(kind: Resource<T>, object: NoInfer<T>, check: () => Promise<void>) {
    const { space } = await extension();
    const created = await target().client.create(kind, object);
    try {
      await eventually(check, WAIT_SECONDS);
    } finally {
      await space.remove(kind, created);
    }
  }

  /** A webhook that sees only the one ConfigMap that `submit` tries to create. */
  async function admission(action: string) {
    const { space, clientConfig } = await extension();
    const labels = { action };
    const webhook = {
      name: `${action}.workloads.test`,
      clientConfig: clientConfig(`/${action}`),
      rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE'] }],
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': space.name } },
      objectSelector: { matchLabels: labels },
      admissionReviewVersions: ['v1'],
      failurePolicy: 'Fail',
      sideEffects: 'None',
    };
    return {
      configuration: { metadata: { name: space.name }, webhooks: [webhook] },
      submit: () =>
        target().client.create(CONFIG_MAPS, { metadata: { ...space.at(action), labels } }, { dryRun: true }),
    };
  }

  labTest('a mutating webhook behind a Service is called', async () => {
    const { configuration, submit } = await admission('mutate');
    await registered(MUTATING_WEBHOOKS, configuration, async () => {
      expect((await submit()).data).toEqual({ added: 'by the webhook' });
    });
  });

  labTest('a validating webhook behind a Service is called', async () => {
    const { configuration, submit } = await admission('validate');
    await registered(VALIDATING_WEBHOOKS, configuration, () => expect(submit()).rejects.toThrow(/not on my watch/));
  });

  labTest('a conversion webhook behind a Service is called', async () => {
    const { space, clientConfig } = await extension();
    const group = `${space.name}.test`;
    const schema = { openAPIV3Schema: { type: 'object', properties: { convertedTo: { type: 'string' } } } };
    const spec = {
      group,
      scope: 'Namespaced',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: ['v1', 'v2'].map((name) => ({ name, served: true, storage: name === 'v1', schema })),
      conversion: {
        strategy: 'Webhook',
        webhook: { conversionReviewVersions: ['v1'], clientConfig: clientConfig('/convert') },
      },
    };
    const widgets = (version: string) => resource(`${group}/${version}`, 'Widget', 'widgets');
    await registered(DEFINITIONS, { metadata: { name: `widgets.${group}` }, spec }, async () => {
      await space.apply(widgets('v1'), 'widget', {});
      expect(await space.read(widgets('v2'), 'widget')).toMatchObject({ convertedTo: `${group}/v2` });
    });
  });

  // Alone, because discovery fails for everyone until a new APIService is available.
  (IN_LAB ? test : test.skip)('an APIService behind a Service is reached, and told who asks', async () => {
    const { group, service, caBundle } = await extension();
    const spec = { group, version: 'v1', service, caBundle, groupPriorityMinimum: 100, versionPriority: 100 };
    const user = await target().kubectl(['auth', 'whoami', '--output=jsonpath={.status.userInfo.username}']);
    await registered(API_SERVICES, { metadata: { name: `v1.${group}` }, spec }, async () => {
      expect(JSON.parse(await target().client.text(`/apis/${group}/v1/greeting`))).toEqual({ hello: user });
    });
  });
}
