import { expect, test } from '@jest/globals';
import type { Volume } from '../../../kube/resources.js';
import { pod, there } from '../../syncer.fixture.js';
import { tokenSecretName, translateVolume } from './volumes.js';

const translate = (source: Partial<Volume>) => translateVolume(pod(), { name: 'v', ...source }, there);

test.each<[Partial<Volume>, Partial<Volume>]>([
  [{ emptyDir: {} }, { emptyDir: {} }],
  [{ configMap: { name: 'kube-root-ca.crt' } }, { configMap: { name: there('kube-root-ca.crt') } }],
  [{ secret: { secretName: 'a', optional: true } }, { secret: { secretName: there('a'), optional: true } }],
  [
    { persistentVolumeClaim: { claimName: 'a', readOnly: true } },
    { persistentVolumeClaim: { claimName: there('a'), readOnly: true } },
  ],
  [{ ephemeral: { volumeClaimTemplate: { spec: {} } } }, { persistentVolumeClaim: { claimName: there('web-v') } }],
])('%j', (given, expected) => {
  expect(translate(given)).toEqual({ name: 'v', ...expected });
});

test('a projected token comes from a Secret, and never from the host', () => {
  const sources = [{ configMap: { name: 'a' } }, { serviceAccountToken: { path: 'token', audience: 'vault' } }];
  expect(translate({ projected: { sources } }).projected?.sources).toEqual([
    { configMap: { name: there('a') } },
    { secret: { name: tokenSecretName(pod()), items: [{ key: 'v.1', path: 'token' }] } },
  ]);
});

test("neither a pod's successor nor a tenant's Secret has the name of its tokens", () => {
  expect([tokenSecretName(pod({}, { uid: 'uid-2' })), there('web')]).not.toContain(tokenSecretName(pod()));
});

test.each(['hostPath', 'csi', 'nfs', 'iscsi', 'gitRepo'])('%s is refused', (kind) => {
  expect(() => translate({ [kind]: {} })).toThrow(`spec.volumes[v].${kind} is refused`);
});

test.each([
  [{ runAsUser: 1000 }, 0o644],
  [{ runAsUser: 0 }, 0o600],
  [{ runAsUser: 1000, fsGroup: 2000 }, 0o600],
  [{}, undefined],
])('a pod with %j can read its token, whatever the mode of the volume', (securityContext, mode) => {
  const projected = { defaultMode: 0o400, sources: [{ serviceAccountToken: { path: 'token' } }] };
  const volume = translateVolume(pod({ securityContext }), { name: 'v', projected }, there);
  expect(volume.projected?.sources?.[0]?.secret?.items).toEqual([{ key: 'v.0', path: 'token', mode }]);
});
