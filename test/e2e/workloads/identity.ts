import { isIP } from 'node:net';
import { expect, test } from '@jest/globals';
import { Client } from '../../../src/kube/client.js';
import { SERVICE_ACCOUNTS, CONFIG_MAPS, PODS } from '../../../src/kube/resources.js';
import { Http2Transport } from '../../../src/kube/transport.js';
import { eventually } from '../../support/eventually.js';
import { reachableAddress } from '../../support/relay.js';
import { SELF_REVIEWS, TOKEN_REVIEWS } from '../../support/workloads/kinds.js';
import { container, IDLE, serve } from '../../support/workloads/manifests.js';
import { environmentOf, fileOf, WAIT_SECONDS } from '../../support/workloads/network.js';
import { shared, type Target } from '../../support/workloads/target.js';

const MOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

export function identity(target: () => Target): void {
  const review = async (token: string | undefined, audiences?: string[]) =>
    (await target().client.create(TOKEN_REVIEWS, { metadata: { name: '' }, spec: { token, audiences } })).status;

  const robot = shared(async () => {
    const space = await target().namespace();
    await space.create(SERVICE_ACCOUNTS, 'robot', {});
    const pod = await space.runPod('robot', { serviceAccountName: 'robot' });
    return { space, pod, username: `system:serviceaccount:${space.name}:robot` };
  });

  test.concurrent("the mounted token is the pod's own, beside its cluster's CA and its namespace", async () => {
    const { space, pod, username } = await robot();
    expect(await review(await fileOf(pod, `${MOUNT}/token`))).toMatchObject({
      authenticated: true,
      user: {
        username,
        extra: {
          'authentication.kubernetes.io/pod-name': ['robot'],
          'authentication.kubernetes.io/pod-uid': [pod.metadata.uid],
        },
      },
    });
    expect(await fileOf(pod, `${MOUNT}/namespace`)).toBe(space.name);
    const { data } = await space.read(CONFIG_MAPS, 'kube-root-ca.crt');
    expect(await fileOf(pod, `${MOUNT}/ca.crt`)).toBe(data?.['ca.crt']?.trim());
  });

  test.concurrent("a pod's own variables and files lead to its API server", async () => {
    const { pod, username } = await robot();
    const { KUBERNETES_SERVICE_HOST: host = '', KUBERNETES_SERVICE_PORT: port } = await environmentOf(pod);
    const address = await reachableAddress(host, Number(port));
    const credentials = async () => ({
      tls: { ca: await fileOf(pod, `${MOUNT}/ca.crt`) },
      headers: { authorization: `Bearer ${await fileOf(pod, `${MOUNT}/token`)}` },
    });
    const client = new Client(new Http2Transport({ server: `https://${address}`, credentials }), 'test');
    try {
      const { status } = await client.create(SELF_REVIEWS, { metadata: { name: '' } });
      expect(status?.userInfo?.username).toBe(username);
    } finally {
      client.close();
    }
  });

  test.concurrent('a projected token has the audience and lifetime asked for, and dies with its pod', async () => {
    const space = await target().namespace();
    const serviceAccountToken = { path: 'token', audience: 'vault', expirationSeconds: 600 };
    const pod = await space.runPod('brief', {
      containers: [container(serve(), { volumeMounts: [{ name: 'vault', mountPath: '/vault' }] })],
      volumes: [{ name: 'vault', projected: { sources: [{ serviceAccountToken }] } }],
    });
    const token = await fileOf(pod, '/vault/token');
    const payload = Buffer.from(token?.split('.')[1] ?? '', 'base64url').toString();
    const { aud, exp, iat } = JSON.parse(payload) as { aud: string[]; exp: number; iat: number };
    expect({ aud, lifetime: exp - iat }).toEqual({ aud: ['vault'], lifetime: 600 });
    expect(await review(token, ['vault'])).toMatchObject({ authenticated: true });
    expect((await review(token))?.error).toMatch(/audiences/);

    await space.remove(PODS, pod);
    await eventually(async () => expect((await review(token, ['vault']))?.authenticated).toBeFalsy(), WAIT_SECONDS);
  });

  test.concurrent("a pod that is not root can read its token, though the volume's mode is private", async () => {
    const { space } = await robot();
    const projected = { defaultMode: 0o400, sources: [{ serviceAccountToken: { path: 'token' } }] };
    const reader = (name: string, securityContext: object) =>
      space.runPod(name, {
        securityContext,
        containers: [container(IDLE, { volumeMounts: [{ name: 'vault', mountPath: '/vault' }] })],
        volumes: [{ name: 'vault', projected }],
      });
    await Promise.all([reader('user', { runAsUser: 1000 }), reader('group', { runAsUser: 1000, fsGroup: 2000 })]);
    await space.untilPrints('user', 'cat /vault/token', /^eyJ/);
    await space.untilPrints('group', 'stat -Lc "%a %g" /vault/token; cat /vault/token', /^640 2000\neyJ/);
  });

  test.concurrent("the keys of the token issuer are at an address that a pod finds in the API's certificate", async () => {
    const { space, pod } = await robot();
    const { jwks_uri } = JSON.parse(await target().client.text('/.well-known/openid-configuration'));
    const { hostname, pathname, port } = new URL(jwks_uri);
    const { KUBERNETES_SERVICE_HOST } = await environmentOf(pod);
    const isName = isIP(hostname.replace(/[[\]]/g, '')) === 0;
    if (isName) await space.untilPrints('robot', `nslookup ${hostname}`, `Address: ${KUBERNETES_SERVICE_HOST}\n`);
    const credentials = async () => ({
      tls: { ca: await fileOf(pod, `${MOUNT}/ca.crt`), servername: isName ? hostname : undefined },
      headers: { authorization: `Bearer ${await fileOf(pod, `${MOUNT}/token`)}` },
    });
    const server = `https://${await reachableAddress(isName ? (KUBERNETES_SERVICE_HOST ?? '') : hostname, Number(port || 443))}`;
    const client = new Client(new Http2Transport({ server, credentials }), 'test');
    try {
      expect(JSON.parse(await client.text(pathname)).keys).toMatchObject([{ use: 'sig' }]);
    } finally {
      client.close();
    }
  });

  test.concurrent('a pod with automount off has no token', async () => {
    const { space } = await robot();
    const pod = await space.runPod('nobody', { automountServiceAccountToken: false });
    expect(await fileOf(pod, `${MOUNT}/token`)).toBeUndefined();
  });
}
