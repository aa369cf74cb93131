import { expect, test } from '@jest/globals';
import { keyOf } from '../../kube/objects.js';
import { HOST_SCOPE, settings, there } from '../syncer.fixture.js';
import { annotationRefusals, translateAnnotations } from './exposed.js';
import type { ObjectLookups } from './references.js';

const NGINX = 'nginx.ingress.kubernetes.io';
const TRAEFIK = 'traefik.ingress.kubernetes.io';
const SECRETS: Record<string, Record<string, string>> = { users: { auth: 'eA==' }, ca: { 'ca.crt': 'eA==' } };

const objects: ObjectLookups = {
  secret: (name) => SECRETS[name.name] && { metadata: name, data: SECRETS[name.name] },
  configMap: (name) => (name.name === 'headers' ? { metadata: name } : undefined),
  service: (name) => (keyOf(name) === 'auth/login' ? { metadata: name, spec: { clusterIP: '10.96.0.7' } } : undefined),
  custom: (definition, { name }) => (definition === 'middlewares.traefik.io' ? name === 'gate' : undefined),
};

function outcomeOf(key: string, value: string, allowedAnnotations = ['*']) {
  const rights = settings({ allowedAnnotations, ingress: { allowedHostnames: ['*.team.test'], allowedGateways: [] } });
  const object = { metadata: { namespace: 'shop', name: 'web', annotations: { [key]: value } } };
  const annotations = translateAnnotations(HOST_SCOPE, object, rights, objects);
  const { blocking, notice } = annotationRefusals(annotations, 'Not served');
  return { value: annotations.passed[key], blocking: blocking?.message, notice: notice?.message };
}

test.each([
  [`${NGINX}/auth-secret`, 'users', there('users')],
  [`${NGINX}/auth-secret`, 'shop/users', `workloads/${there('users')}`],
  [`${NGINX}/auth-tls-secret`, 'shop/ca', `workloads/${there('ca')}`],
  [`${NGINX}/custom-headers`, 'shop/headers', `workloads/${there('headers')}`],
  [`${NGINX}/fastcgi-params-configmap`, 'headers', there('headers')],
  [`${NGINX}/default-backend`, 'errors', there('errors')],
  [`${NGINX}/auth-url`, 'http://login.auth.svc.cluster.local:4180/check', 'http://10.96.0.7:4180/check'],
  [`${NGINX}/auth-url`, 'http://login.auth/check', 'http://10.96.0.7/check'],
  ['haproxy.org/server-ca', 'shop/ca', `workloads/${there('ca')}`],
  ['nginx.org/ssl-services', 'a, b', `${there('a')},${there('b')}`],
  ['nginx.org/rewrites', 'serviceName=a rewrite=/', `serviceName=${there('a')} rewrite=/`],
  [`${TRAEFIK}/router.middlewares`, 'shop-gate@kubernetescrd', `workloads-${there('gate')}@kubernetescrd`],
  ['novel.example/login-secret-name', 'users', there('users')],
])('%s: %s is translated', (key, value, translated) => {
  expect(outcomeOf(key, value)).toEqual({ value: translated });
});

test.each([
  [`${NGINX}/auth-secret-type`, 'auth-map'],
  [`${NGINX}/auth-url`, 'https://$host/oauth2/auth'],
  [`${NGINX}/auth-url`, 'https://example.com/check'],
  [`${NGINX}/rewrite-target`, '/$2'],
  [`${NGINX}/service-upstream`, 'true'],
  [`${NGINX}/server-alias`, 'b.team.test'],
  ['external-dns.alpha.kubernetes.io/hostname', 'a.team.test.,*.b.team.test'],
  ['service.beta.kubernetes.io/aws-load-balancer-scheme', 'internal'],
])('%s: %s names nothing, and goes as it is', (key, value) => {
  expect(outcomeOf(key, value)).toEqual({ value });
});

test.each([
  [`${NGINX}/auth-secret`, 'missing'],
  [`${NGINX}/auth-secret`, 'ca'],
  [`${NGINX}/auth-secret`, 'other-workloads/users'],
  [`${NGINX}/auth-secret`, ''],
  [`${NGINX}/auth-type`, 'basic'],
  [`${NGINX}/auth-tls-secret`, 'shop/users'],
  [`${NGINX}/custom-headers`, 'kube-system/headers'],
  [`${NGINX}/auth-url`, 'http://other.other-workloads.svc.cluster.local/'],
  [`${NGINX}/auth-url`, 'http://other.other-workloads/'],
  [`${NGINX}/auth-url`, 'https://example.com@192.0.2.1/'],
  [`${NGINX}/mirror-target`, 'http://192.0.2.1$request_uri'],
  [`${NGINX}/server-alias`, 'b.team.test,bank.test'],
  [`${TRAEFIK}/router.middlewares`, 'shop-missing@kubernetescrd'],
  [`${TRAEFIK}/router.middlewares`, 'shop-gate@kubernetescrd,admin@file'],
  ['konghq.com/plugins', 'key-auth'],
  ['projectcontour.io/tls-cert-namespace', 'kube-system'],
  ['alb.ingress.kubernetes.io/conditions.web', '[]'],
  ['cloud.google.com/backend-config', '{"default":"iap"}'],
  ['novel.example/policy', 'kube-system/open'],
])('%s: %s keeps the object off the host, although it is allowed', (key, value) => {
  expect(outcomeOf(key, value)).toEqual({ blocking: expect.stringContaining(key) });
});

test.each([
  [`${NGINX}/whitelist-source-range`, 'blocking'],
  ['ingress.pomerium.io/allowed_users', 'blocking'],
  ['kubernetes.io/ingress.allow-http', 'blocking'],
  ['require-login', 'blocking'],
  ['external-dns.alpha.kubernetes.io/hostname', 'notice'],
  ['cert-manager.io/cluster-issuer', 'notice'],
])('%s, when it is left out, is reported as %s', (key, how) => {
  expect(outcomeOf(key, 'x', [])).toEqual({ [how]: expect.stringContaining(key) });
});

test.each(['hostname', 'internal-hostname'])("ExternalDNS's %s is left out if it lists another's name", (name) => {
  const key = `external-dns.alpha.kubernetes.io/${name}`;
  expect(outcomeOf(key, 'a.team.test, bank.test')).toEqual({ notice: expect.stringContaining('bank.test') });
});

test("cert-manager's annotations never name an issuer of the host", () => {
  expect(outcomeOf('cert-manager.io/cluster-issuer', 'public')).toEqual({ notice: expect.any(String) });
});

test.each([
  'kubectl.kubernetes.io/last-applied-configuration',
  'meta.helm.sh/release-name',
  'argocd.argoproj.io/tracking-id',
  'link.argocd.argoproj.io/external-link',
  'kubernetes.io/ingress.class',
  'field.cattle.io/publicEndpoints',
])("%s is a tool's own record, and stops nothing", (key) => {
  expect(outcomeOf(key, 'x', [])).toEqual({});
});
