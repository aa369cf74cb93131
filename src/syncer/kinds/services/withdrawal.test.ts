import { expect, test } from '@jest/globals';
import type { Service } from '../../../kube/resources.js';
import { passedAnnotations } from '../../annotations/passed.js';
import { settings } from '../../syncer.fixture.js';
import { narrowedService } from './withdrawal.js';

const passed = passedAnnotations(
  { metadata: { name: 'a', annotations: { 'a.test/open': 'yes' } } },
  settings({ allowedAnnotations: ['a.test/*'] }),
);
const metadata = { name: 'a', annotations: { ...passed, 'host.test/own': 'kept' } };
const allowing = settings({ allowedAnnotations: ['a.test/*'], allowedExternalRanges: ['192.0.2.0/24'] });

test('a Service loses what is no longer allowed, once, and keeps the rest', () => {
  const service = { metadata, spec: { type: 'ClusterIP', clusterIP: '10.96.0.7', externalIPs: ['192.0.2.1'] } };
  expect(narrowedService(service, allowing)).toBeUndefined();
  const narrowed: Service = narrowedService(service, settings()) ?? service;
  expect(narrowed.spec).toMatchObject({ clusterIP: '10.96.0.7', externalIPs: [] });
  expect([narrowed.metadata.annotations?.['a.test/open'], narrowed.metadata.annotations?.['host.test/own']]).toEqual([
    undefined,
    'kept',
  ]);
  expect(narrowedService(narrowed, settings())).toBeUndefined();
});

test.each(['NodePort', 'LoadBalancer'])('a %s that may not be published keeps only its cluster IP', (type) => {
  const spec = { type, clusterIP: '10.96.0.7', externalTrafficPolicy: 'Local', ports: [{ port: 80, nodePort: 30080 }] };
  const rights = settings({ publishServices: false });
  const narrowed = narrowedService({ metadata: { name: 'a' }, spec }, rights);
  expect(narrowed?.spec).toEqual({ type: 'ClusterIP', clusterIP: '10.96.0.7', ports: [{ port: 80 }] });
  expect(narrowedService(narrowed as Service, rights)).toBeUndefined();
});
