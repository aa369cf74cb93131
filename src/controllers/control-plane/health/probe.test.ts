import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:tls';
import { expect, test } from '@jest/globals';
import { API_PORT } from '../../../api/names.js';
import { encodeSecretData } from '../../../kube/objects.js';
import { createAuthority, issueCertificate } from '../../../pki/certificate.js';
import { buildKubeconfig } from '../../../pki/kubeconfig.js';
import type { Context } from '../../context.js';
import type { DesiredState } from '../desired-state.js';
import type { BaseScope } from '../scope.js';
import { probeApi, staleCertificate } from './probe.js';

test('an API server is asked for its certificate until it serves the current one, and again after a renewal', async () => {
  const validity = { now: new Date(), lifetimeSeconds: 600 };
  const ca = createAuthority('ca', validity);
  const issue = () => issueCertificate(ca, { commonName: 'kube-apiserver', usages: ['server'] }, validity);
  let current = issue();
  let connections = 0;
  const server = createServer(current).on('connection', () => connections++);
  const podIP = `127.${randomInt(1, 255)}.${randomInt(255)}.1`;
  await once(server.listen(API_PORT, podIP), 'listening');
  const secrets = { get: () => ({ data: encodeSecretData({ 'tls.crt': current.cert }) }) };
  const context = { caches: { secrets }, outages: new Map(), servedCertificates: new WeakMap() };
  const scope = { context, desired: { cluster: 'demo', reference: {} } } as unknown as BaseScope;
  const pod = { metadata: { name: 'api' }, status: { podIP, conditions: [{ type: 'Ready', status: 'True' }] } };
  const check = async () => `${(await staleCertificate(scope, [pod])) ? 'stale' : 'current'} ${connections}`;

  const checks = [await check(), await check()];
  current = issue();
  checks.push(await check(), await check());
  server.setSecureContext(current);
  checks.push(await check(), await check());
  server.close();
  expect(checks).toEqual(['current 1', 'current 1', 'stale 2', 'stale 3', 'current 4', 'current 4']);
});

test('a connection that hangs does not hold up the probe, which leaves none open', async () => {
  const validity = { now: new Date(), lifetimeSeconds: 600 };
  const ca = createAuthority('ca', validity);
  const client = issueCertificate(ca, { commonName: 'admin', usages: ['client'] }, validity);
  const contexts = [{ name: 'demo', server: 'https://127.0.0.1' }];
  const value = buildKubeconfig({ userName: 'admin', caCert: ca.cert, client, contexts });
  const secret = { data: encodeSecretData({ value, 'ca.crt': ca.cert }) };
  const answers = [() => new Promise(() => undefined), () => Promise.reject(new Error('refused')), async () => '{}'];
  const closed: number[] = [];
  const connect = () => {
    const number = answers.length;
    return { text: answers.shift(), close: () => closed.push(number) };
  };
  const context = { caches: { secrets: { get: () => secret } }, connect } as unknown as Context;
  expect(await probeApi(context, { cluster: 'demo', namespace: 'team' } as DesiredState)).toBeUndefined();
  expect(new Set(closed)).toEqual(new Set([1, 2, 3]));
});
