import { expect, test } from '@jest/globals';
import { searchDomainsIn } from './resolv-conf.js';

test.each([
  ['search capn-system.svc.cluster.local svc.cluster.local cluster.local', 'cluster.local', []],
  [
    'nameserver 10.96.0.10\nsearch\ta.svc.host.test  svc.host.test host.test corp.example \noptions ndots:5',
    'host.test',
    ['corp.example'],
  ],
  ['search a.svc.host.test. svc.host.test. host.test. Corp.Example. lan', 'host.test', ['corp.example', 'lan']],
  ['search a.svc.host.test svc.host.test host.test . a..b ~corp -a lan', 'host.test', ['lan']],
  ['search svc.svc.host.test svc.host.test host.test', 'host.test', []],
  ['search svc.corp.example corp.example', undefined, []],
  ['# search a.svc.host.test svc.host.test', undefined, []],
  ['', undefined, []],
])('%j has the cluster domain %s, and %j from the node', (resolvConf, clusterDomain, nodeDomains) => {
  expect(searchDomainsIn(resolvConf)).toEqual({ clusterDomain, nodeDomains });
});
