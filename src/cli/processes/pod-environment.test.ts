import { expect, test } from '@jest/globals';
import { clusterDomainIn } from './pod-environment.js';

test.each([
  ['search capn-system.svc.cluster.local svc.cluster.local cluster.local', 'cluster.local'],
  [
    'nameserver 10.96.0.10\nsearch\ta.svc.host.test  svc.host.test host.test corp.example \noptions ndots:5',
    'host.test',
  ],
  ['search a.svc.host.test. svc.host.test. host.test.', 'host.test'],
  ['search svc.svc.host.test svc.host.test host.test', 'host.test'],
  ['search svc.corp.example corp.example', undefined],
  ['# search a.svc.host.test svc.host.test', undefined],
  ['', undefined],
])('the cluster domain in %j is %s', (resolvConf, domain) => {
  expect(clusterDomainIn(resolvConf)).toBe(domain);
});
