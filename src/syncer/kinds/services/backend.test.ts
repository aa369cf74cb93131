import { expect, test } from '@jest/globals';
import { IMPORT_TARGET_ANNOTATION } from '../../../api/labels.js';
import { keyOf, type ObjectName } from '../../../kube/objects.js';
import type { Service, ServiceSpec } from '../../../kube/resources.js';
import { hostLabels } from '../../naming.js';
import { Refusal } from '../../refusal.js';
import { HOST_SCOPE, settings, wire } from '../../syncer.fixture.js';
import { translateBackend } from './backend.js';

const service = (namespace: string, name: string, spec: ServiceSpec): Service => ({
  metadata: { namespace, name },
  spec,
});
const alias = (externalName: string, ports?: ServiceSpec['ports']) =>
  service('shop', 'alias', { type: 'ExternalName', externalName, ports });
const web = { selector: { app: 'web' }, ports: [{ name: 'http', port: 80, targetPort: 8080 }] };
const HEADLESS = service('blog', 'members', { ...web, clusterIP: 'None', publishNotReadyAddresses: true });
const SERVICES = [
  HEADLESS,
  service('blog', 'web', { ...web, clusterIP: '10.96.0.5' }),
  service('blog', 'manual', { ports: web.ports }),
  service('blog', 'next', { type: 'ExternalName', externalName: 'web.blog.svc' }),
  service('blog', 'circle', { type: 'ExternalName', externalName: 'circle.blog.svc' }),
  service('default', 'kubernetes', web),
  {
    metadata: { namespace: 'blog', name: 'cache', annotations: { [IMPORT_TARGET_ANNOTATION]: 'blog/cache' } },
    spec: web,
  },
];

function backend(of: Service, routed: unknown[] = [80]) {
  const objects = {
    service: (name: ObjectName) => SERVICES.find(({ metadata }) => keyOf(metadata) === keyOf(name)),
    isOtherPod: (_service: ObjectName, hostname: string) => hostname === 'train-0',
  };
  const result = translateBackend(HOST_SCOPE, of, routed, settings(), objects);
  return result instanceof Refusal ? result.message : wire(result.spec);
}

const PODS = hostLabels('blog', web.selector);

test('a headless Service gets an address for the same pods and ports', () => {
  expect(backend(HEADLESS)).toEqual({
    type: 'ClusterIP',
    ipFamilyPolicy: 'PreferDualStack',
    selector: PODS,
    ports: web.ports,
    publishNotReadyAddresses: true,
  });
});

test.each(['web.blog.svc.tenant.test', 'web.blog.svc.tenant.test.', 'web.blog.svc', 'web.blog', 'next.blog.svc'])(
  'the ExternalName %s leads to the pods of that Service',
  (name) =>
    expect(backend(alias(name))).toMatchObject({
      type: 'ClusterIP',
      selector: PODS,
      ports: [{ port: 80, targetPort: 8080 }],
    }),
);

test("an ExternalName's own port leads to the port that a controller would dial", () => {
  const ports = [{ name: 'front', port: 8000, targetPort: 80 }];
  expect(backend(alias('web.blog.svc', ports), ['front'])).toMatchObject({
    ports: [{ name: 'front', port: 8000, targetPort: 8080 }],
  });
});

test("a headless Service's name is dialled on the pod's port, and may name one pod", () => {
  expect(backend(alias('db-1.members.blog.svc'), [9090])).toMatchObject({
    selector: hostLabels('blog', { ...web.selector, 'statefulset.kubernetes.io/pod-name': 'db-1' }),
    ports: [{ port: 9090, targetPort: 9090 }],
  });
});

test.each([
  ['example.com', /example\.com is no Service of this cluster/],
  ['192.0.2.7', /no Service of this cluster/],
  ['web.blog.svc.cluster.local', /no Service of this cluster/],
  ['web.blog.example.com', /no Service of this cluster/],
  ['db-1.web.blog.svc', /no Service of this cluster/],
  ['10-244-0-5.members.blog.svc', /nor a StatefulSet's pod/],
  ['train-0.members.blog.svc', /nor a StatefulSet's pod/],
  ['kubernetes.default.svc', /only to this cluster's pods/],
  ['cache.blog.svc', /only to this cluster's pods/],
  ['manual.blog.svc', /has no selector/],
  ['circle.blog.svc', /over 8 ExternalNames/],
])('the ExternalName %s is refused', (name, why) => expect(backend(alias(name))).toMatch(why));

test('a port that the Service behind it lacks is refused', () => {
  expect(backend(alias('web.blog.svc'), [81])).toMatch(/web has none of the ports/);
});
