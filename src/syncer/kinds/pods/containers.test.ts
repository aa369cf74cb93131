import { expect, test } from '@jest/globals';
import type { Container } from '../../../kube/resources.js';
import { pod, there } from '../../syncer.fixture.js';
import { translateContainer } from './containers.js';
import { API_LINK, referencesOf, SERVICE_LINKS } from './references.js';

const translate = (fields: Partial<Container>, of = pod()) =>
  translateContainer(of, 'containers', { name: 'app', ...fields }, undefined);

test("Service variables rank below the user's imports and variables", () => {
  const env = [{ name: 'URL', value: '$(DB_SERVICE_HOST)' }];
  expect(translate({ env, envFrom: [{ prefix: 'P_', secretRef: { name: 'db', optional: true } }] })).toEqual({
    name: 'app',
    env,
    envFrom: [
      { configMapRef: { name: there(SERVICE_LINKS) } },
      { prefix: 'P_', secretRef: { name: there('db'), optional: true } },
    ],
  });
});

test('without service links, only the API is linked', () => {
  expect(translate({}, pod({ enableServiceLinks: false })).envFrom).toEqual([
    { configMapRef: { name: there(API_LINK) } },
  ]);
});

test("an ephemeral container's references count", () => {
  const ephemeralContainers = [{ name: 'debug', envFrom: [{ secretRef: { name: 'db' } }] }];
  expect(referencesOf(pod({ ephemeralContainers })).secrets).toEqual(['db']);
});

const elsewhere = { host: 'elsewhere.test', port: 80 };

test.each<[string, Partial<Container>]>([
  ['securityContext.privileged', { securityContext: { privileged: true } }],
  ['ports.hostPort', { ports: [{ containerPort: 80, hostPort: 80 }] }],
  ['resources.claims', { resources: { claims: [{ name: 'gpu' }] } }],
  ['livenessProbe', { livenessProbe: { httpGet: elsewhere } }],
  ['readinessProbe', { readinessProbe: { tcpSocket: elsewhere } }],
  ['startupProbe', { startupProbe: { httpGet: elsewhere } }],
  ['postStart', { lifecycle: { postStart: { httpGet: elsewhere } } }],
  ['preStop', { lifecycle: { preStop: { httpGet: elsewhere } } }],
])('%s is refused', (path, fields) => {
  expect(() => translate(fields)).toThrow(`spec.containers[app].${path} is refused`);
});
