import { expect, test } from '@jest/globals';
import { REGION_LABEL, ZONE_LABEL } from '../../../api/labels.js';
import type { Pod, PodSpec } from '../../../kube/resources.js';
import { hostPod, pod } from '../../syncer.fixture.js';
import { awaitingTopology } from './topology-labels.js';

const label = (key: string) => ({ fieldRef: { fieldPath: `metadata.labels['${key}']` } });
const items = [
  { path: 'region', mode: 0o400, ...label(REGION_LABEL) },
  { path: 'app', ...label('app') },
];
const reading: PodSpec = {
  containers: [{ name: 'a', env: [{ name: 'ZONE', valueFrom: label(ZONE_LABEL) }] }],
  volumes: [
    { name: 'plain', downwardAPI: { defaultMode: 0o440, items } },
    { name: 'projected', projected: { defaultMode: 0o440, sources: [{ downwardAPI: { items } }] } },
  ],
};
const onHost = (given: Pod) => awaitingTopology(given, hostPod(given));

test('a pod that is not bound yet reads the labels from a ConfigMap of its own, which it cannot start without', () => {
  const { spec } = onHost(pod(reading));
  const name = spec?.containers[0]?.env?.[0]?.valueFrom?.configMapKeyRef?.name;
  expect(spec?.containers[0]?.env).toEqual([{ name: 'ZONE', valueFrom: { configMapKeyRef: { name, key: 'zone' } } }]);
  const sources = [
    { downwardAPI: { items: [expect.objectContaining({ path: 'app' })] } },
    { configMap: { name, items: [{ key: 'region', path: 'region', mode: 0o400 }] } },
  ];
  expect(spec?.volumes?.slice(0, 2)).toEqual(
    ['plain', 'projected'].map((one) => ({ name: one, projected: { defaultMode: 0o440, sources } })),
  );
  expect(JSON.stringify(onHost(pod(reading, { uid: 'a-later-pod' })))).not.toContain(name);
});

test('the files keep their owners', () => {
  const downwardAPI = { defaultUser: 1000, items: [{ path: 'zone', user: 2000, ...label(ZONE_LABEL) }] };
  const [volume] = onHost(pod({ volumes: [{ name: 'a', downwardAPI }] })).spec?.volumes ?? [];
  expect(volume?.projected).toMatchObject({
    defaultUser: 1000,
    sources: [{}, { configMap: { items: [{ user: 2000 }] } }],
  });
});

test('no other pod changes', () => {
  for (const given of [
    pod({ ...reading, nodeName: 'a' }),
    pod({ volumes: [{ name: 'a', downwardAPI: { items: items.slice(1) } }] }),
  ])
    expect(onHost(given)).toEqual(hostPod(given));
});
