import { describe, expect, test } from '@jest/globals';
import type { Ingress } from '../../../kube/resources.js';
import { tlsSecret } from './certificates.fixture.js';
import { frozen, HOST_SCOPE, settings, there } from '../../syncer.fixture.js';
import { usedByHostObject } from '../copies/uses.js';
import { type Route, translateRoute } from '../routes/translate.js';
import { translateIngress } from './translate.js';

const gateway = { namespace: 'edge', name: 'web' };
const rights = settings({
  ingress: { allowedHostnames: ['*.team.test'], allowedClasses: ['public'], allowedGateways: [gateway] },
});
const metadata = { namespace: 'shop', name: 'web' };

describe('an Ingress', () => {
  const rule = (host?: string, backend: object = { service: { name: 'web', port: { number: 80 } } }) => ({
    host,
    http: { paths: [{ path: '/', pathType: 'Prefix', backend }] },
  });
  const translate = (spec: Ingress['spec'], annotations = {}) =>
    translateIngress(
      HOST_SCOPE,
      frozen({
        metadata: { ...metadata, annotations },
        spec: { ingressClassName: 'public', rules: [rule('a.team.test')], ...spec },
      }),
      rights,
      { secret: ({ name }) => ({ own: tlsSecret('a.team.test'), wide: tlsSecret('b.team.test', 'bank.test') })[name] },
    );

  test('names a headless backend in its annotations as its rules do, unless no rule need lead there', () => {
    const annotated = (annotations: Record<string, string>) =>
      translateIngress(
        HOST_SCOPE,
        { metadata: { ...metadata, annotations }, spec: { ingressClassName: 'public', rules: [rule('a.team.test')] } },
        { ...rights, allowedAnnotations: ['*'] },
        { service: (name) => ({ metadata: name, spec: { clusterIP: 'None' } }) },
      );
    const { host } = annotated({ 'nginx.org/websocket-services': 'web' });
    const routed = host?.spec?.rules?.[0]?.http?.paths[0]?.backend.service?.name;
    expect([host?.metadata.annotations?.['nginx.org/websocket-services'], routed === there('web')]).toEqual([
      routed,
      false,
    ]);
    const { refusal } = annotated({ 'nginx.ingress.kubernetes.io/default-backend': 'web' });
    expect(refusal?.message).toContain('must name a Service that has a cluster IP');
  });

  test('keeps its allowed rules and certificates, and reports the rest', () => {
    const tls = [{ secretName: 'own' }, { secretName: 'bank', hosts: ['bank.test'] }];
    const { host, refusal } = translate({ rules: [rule('a.team.test'), rule('bank.test'), rule()], tls });
    expect(host?.spec).toEqual({
      ingressClassName: 'public',
      rules: [rule('a.team.test', { service: { name: there('web'), port: { number: 80 } } })],
      tls: [{ secretName: there('own'), hosts: ['a.team.test'] }],
    });
    expect(usedByHostObject(host as Ingress, 'secrets')).toEqual([{ namespace: 'shop', name: 'own' }]);
    expect(refusal?.message).toMatch(/bank\.test, \* \(no host\).*spec\.ingress\.allowedHostnames/);
  });

  test.each([
    ['missing', /Secret shop\/missing must exist/],
    ['wide', /bank\.test in the certificate of Secret shop\/wide/],
  ])('serves no hostname with the %s certificate, and serves the others', (secretName, why) => {
    const tls = [{ secretName, hosts: ['b.team.test'] }];
    const { host, refusal } = translate({ rules: [rule('a.team.test'), rule('b.team.test')], tls });
    expect(host?.spec).toMatchObject({ rules: [{ host: 'a.team.test' }], tls: [] });
    expect(refusal?.message).toMatch(why);
  });

  test('is not served without an annotation that may guard it', () => {
    expect(translate({}, { 'nginx.ingress.kubernetes.io/auth-url': 'x' })).toMatchObject({
      host: undefined,
      refusal: { message: expect.stringContaining('spec.allowedAnnotations') },
    });
  });

  test.each([
    [{ defaultBackend: { service: { name: 'web' } } }, 'spec.defaultBackend'],
    [{ ingressClassName: 'private' }, 'spec.ingress.allowedClasses'],
    [{ ingressClassName: undefined }, 'no class'],
    [{ rules: [rule('a.team.test', { resource: { kind: 'Bucket', name: 'b' } })] }, 'backend.resource'],
  ])('with %j is refused', (spec, why) => {
    expect(() => translate(spec)).toThrow(why);
  });
});

describe('an HTTPRoute', () => {
  const translate = (spec: Route['spec'], parents = [gateway]) =>
    translateRoute(HOST_SCOPE, frozen({ metadata, spec: { hostnames: ['a.team.test'], ...spec } }), parents, rights);

  test('has every backend renamed, and only its allowed parents and hostnames', () => {
    const mirror = (name: string) => [{ type: 'RequestMirror', requestMirror: { backendRef: { name, port: 80 } } }];
    const rules = (rename: (name: string) => string) => [
      {
        filters: mirror(rename('a')),
        backendRefs: [{ name: rename('b'), port: 80, weight: 0, filters: mirror(rename('c')) }],
      },
    ];
    const { host, refusal } = translate({ hostnames: ['a.team.test', 'bank.test'], rules: rules(String) }, [
      gateway,
      { namespace: 'edge', name: 'admin' },
    ]);
    expect(host?.spec).toEqual({ parentRefs: [gateway], hostnames: ['a.team.test'], rules: rules(there) });
    expect(refusal?.message).toMatch(/edge\/admin.*allowedGateways.*bank\.test.*allowedHostnames/);
  });

  test('is not served without an annotation that may guard it', () => {
    const route = {
      metadata: { ...metadata, annotations: { 'a.test/login': 'on' } },
      spec: { hostnames: ['a.team.test'] },
    };
    const { host, refusal } = translateRoute(HOST_SCOPE, route, [gateway], rights);
    expect([host, refusal?.message]).toEqual([undefined, expect.stringMatching(/not served.*a\.test\/login/)]);
  });

  test('with no hostname would match all, and is refused', () => {
    expect(translate({ hostnames: undefined })).toMatchObject({ host: undefined, refusal: { reason: 'NotAllowed' } });
  });

  test("for the tenant's own Gateway is left alone", () => {
    expect(translate({ hostnames: ['bank.test'] }, [])).toEqual({ backends: [] });
  });

  test.each([
    [{ backendRefs: [{ name: 'db', namespace: 'kube-system' }] }, 'own namespace'],
    [{ backendRefs: [{ name: 'api@internal', kind: 'TraefikService' }] }, 'must be a Service'],
    [{ filters: [{ type: 'ExtensionRef', extensionRef: { name: 'a' } }] }, 'extensionRef'],
  ])('with %j is refused', (rule, why) => {
    expect(() => translate({ rules: [rule] })).toThrow(why);
  });
});
