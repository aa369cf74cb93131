import { expect, test } from '@jest/globals';
import type { PodSpec } from '../../../kube/resources.js';
import { hostPod, pod } from '../../syncer.fixture.js';
import { needsHostFeature, refuseIfDropped } from './host-features.js';

const inContainer = (fields: object) => ({ containers: [{ name: 'app', image: 'app', ...fields }] });
const inVolume = (fields: object) => ({ volumes: [{ name: 'files', ...fields }] });

test.each<[string, object]>([
  ['UserNamespacesSupport', { hostUsers: false }],
  ['SupplementalGroupsPolicy', { securityContext: { supplementalGroupsPolicy: 'Strict' } }],
  ['SELinuxChangePolicy', { securityContext: { seLinuxChangePolicy: 'MountOption' } }],
  ['ProcMountType', inContainer({ securityContext: { procMount: 'Unmasked' } })],
  [
    'VolumeBindMountOptions',
    inContainer({ volumeMounts: [{ name: 'a', mountPath: '/a', bindMountOptions: ['noexec'] }] }),
  ],
  ['H2CContainerProbe', inContainer({ startupProbe: { httpGet: { port: 1, protocol: 'HTTP2' } } })],
  ['GRPCContainerProbeTLS', inContainer({ livenessProbe: { grpc: { port: 1, mode: 'TLS' } } })],
  ['EmptyDirVolumeMode', inVolume({ emptyDir: { mode: 0 } })],
  ['AtomicWriteVolumeUserFields', inVolume({ secret: { secretName: 'a', defaultUser: 0 } })],
  [
    'AtomicWriteVolumeUserFields',
    inVolume({ projected: { sources: [{ serviceAccountToken: { path: 'a', user: 7 } }] } }),
  ],
])('a pod is refused only by a host that drops what needs %s', (gate, spec) => {
  const asked = pod(spec as PodSpec);
  expect(needsHostFeature(asked)).toBe(true);
  expect(() => refuseIfDropped(asked, hostPod(pod()))).toThrow(`it needs the feature gate ${gate},`);
  expect(() => refuseIfDropped(asked, hostPod(asked))).not.toThrow();
});

test('a value that only spells out what every host does needs no feature', () => {
  const securityContext = { supplementalGroupsPolicy: 'Merge', seLinuxChangePolicy: 'Recursive' };
  const bundle = { clusterTrustBundle: { path: 'a', labelSelector: { matchLabels: { user: 'a' } } } };
  const spec = {
    securityContext,
    ...inContainer({ securityContext: { procMount: 'Default' } }),
    ...inVolume({ projected: { sources: [bundle] } }),
  };
  expect(needsHostFeature(pod(spec as PodSpec))).toBe(false);
});
