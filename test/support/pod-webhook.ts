import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Pod } from '../../src/kube/resources.js';
import { createAuthority, issueCertificate } from '../../src/pki/certificate.js';
import { kubectl } from './shell.js';
import { asList } from './tenant.js';

/** A JSON patch, or the reason to refuse. */
export type Admit = (pod: Pod) => object[] | string;

function responseTo(review: unknown, admit: Admit): object {
  const { uid, object } = (review as { request: { uid: string; object: Pod } }).request;
  const verdict = admit(object);
  const response =
    typeof verdict === 'string'
      ? { uid, allowed: false, status: { message: verdict } }
      : { uid, allowed: true, patchType: 'JSONPatch', patch: btoa(JSON.stringify(verdict)) };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response };
}

/** Plays a host whose admission changes or refuses the new pods of one namespace. */
export async function withPodWebhook(namespace: string, admit: Admit, work: () => Promise<void>): Promise<void> {
  const validity = { now: new Date(), lifetimeSeconds: 3600 };
  const authority = createAuthority('webhook', validity);
  const serving = issueCertificate(
    authority,
    { commonName: 'webhook', usages: ['server'], altNames: ['127.0.0.1'] },
    validity,
  );
  const server = createServer(serving, (request, response) => {
    json(request).then(
      (review) => response.setHeader('content-type', 'application/json').end(JSON.stringify(responseTo(review, admit))),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const webhook = {
    name: 'pods.example.test',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { url, caBundle: btoa(authority.cert) },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    rules: [{ operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['pods'] }],
  };
  const input = asList([
    {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'MutatingWebhookConfiguration',
      metadata: { name: namespace },
      webhooks: [webhook],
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
