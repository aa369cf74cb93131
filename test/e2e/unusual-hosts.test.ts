import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import type { Pod } from '../../src/kube/resources.js';
import { createAuthority, issueCertificate } from '../../src/pki/certificate.js';
import { expectWorking } from '../support/checks.js';
import { crowd, expectNoServiceLinks, runBesideEach } from '../support/crowd.js';
import { kubectl } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { asList, createTenant, type Tenant } from '../support/tenant.js';

const newNamespace = useLab('hosts');
const ASSIGNED = { runAsUser: 1000660000, runAsGroup: 0, fsGroup: 1000660001 };

interface Review {
  readonly request: { readonly uid: string; readonly object: Pod };
}

function assignIds({ request: { uid, object } }: Review): object {
  const chosen = Object.keys(ASSIGNED).filter((field) => field in (object.spec?.securityContext ?? {}));
  if (chosen.length > 0) return { uid, allowed: false, status: { message: `the host assigns ${chosen.join(', ')}` } };
  const patch = Object.entries(ASSIGNED).map(([field, value]) => ({
    op: 'add',
    path: `/spec/securityContext/${field}`,
    value,
  }));
  return { uid, allowed: true, patchType: 'JSONPatch', patch: btoa(JSON.stringify(patch)) };
}

/** Plays a host that gives the pods of a namespace their IDs, and refuses those that bring their own. */
async function whileAssigningIds(namespace: string, work: () => Promise<void>): Promise<void> {
  const validity = { now: new Date(), lifetimeSeconds: 3600 };
  const authority = createAuthority('webhook', validity);
  const serving = issueCertificate(
    authority,
    { commonName: 'webhook', usages: ['server'], altNames: ['127.0.0.1'] },
    validity,
  );
  const server = createServer(serving, (request, response) => {
    json(request).then(
      (review) => {
        const answer = {
          apiVersion: 'admission.k8s.io/v1',
          kind: 'AdmissionReview',
          response: assignIds(review as Review),
        };
        response.setHeader('content-type', 'application/json').end(JSON.stringify(answer));
      },
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const input = asList([
    {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'MutatingWebhookConfiguration',
      metadata: { name: namespace },
      webhooks: [
        {
          name: 'ids.example.test',
          admissionReviewVersions: ['v1'],
          sideEffects: 'None',
          clientConfig: { url, caBundle: btoa(authority.cert) },
          namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
          rules: [{ operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['pods'] }],
        },
      ],
    },
  ]);
  try {
    await kubectl(['create', '-f', '-'], { input });
    await work();
  } finally {
    server.close().closeAllConnections();
    await kubectl(['delete', '--ignore-not-found', '-f', '-'], { input });
  }
}

async function expectWorkingAs(tenant: Tenant, ids: string): Promise<void> {
  await expectWorking(tenant);
  for (const output of await runBesideEach(tenant, 'ids', 'echo $(id -u) $(id -G)'))
    expect(output).toBe(`${ids}\nEND\n`);
}

test.concurrent('a control plane runs among 3,000 Services with no service links, under IDs that the user chose', async () => {
  const namespace = await newNamespace();
  await crowd(namespace, 100);
  const runAs = { user: 1234, group: 2345, fsGroup: 3456 };
  const tenant = await createTenant({ namespace, name: 'demo', controlPlane: { runAs } });
  await Promise.all([expectNoServiceLinks(tenant), expectWorkingAs(tenant, '1234 2345 3456')]);
});

test.concurrent('a control plane runs under IDs that the host assigns', async () => {
  const namespace = await newNamespace();
  await whileAssigningIds(namespace, async () => {
    const tenant = await createTenant({ namespace, name: 'demo', controlPlane: { runAs: { hostAssigned: true } } });
    await expectWorkingAs(tenant, Object.values(ASSIGNED).join(' '));
  });
});
