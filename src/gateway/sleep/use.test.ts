import { expect, test } from '@jest/globals';
import { type ApiRequest, isUse } from './use.js';

const KUBECTL = { user: 'capn:cluster-api', isPod: false, userAgent: 'kubectl/v1.34.3', isRead: true, path: '/' };
const clusterApi = (path: string, isRead = true) => ({
  userAgent: 'manager/v1.13.6 cluster-api-controller-manager (linux/amd64) cluster.x-k8s.io/unknown',
  path,
  isRead,
});

test.each<Partial<ApiRequest>>([
  { path: '/api/v1/nodes?limit=500' },
  { user: 'system:serviceaccount:kube-system:deployer' },
  { user: 'oidc:ada', ...clusterApi('/') },
  clusterApi('/api/v1/namespaces/default/configmaps/add-on'),
  clusterApi('/apis/apps/v1'),
  clusterApi('/api/v1/pods?fieldSelector=spec.nodeName%3Da&limit=100'),
  clusterApi('/api/v1/namespaces?limit=500&resourceVersion=0'),
  clusterApi('/api/v1/nodes', false),
])('is use: %j', (call) => {
  expect(isUse({ ...KUBECTL, ...call })).toBe(true);
});

test.each<Partial<ApiRequest>>([
  { user: 'capn:syncer' },
  { user: 'capn:component:janitor' },
  { userAgent: 'capn-manager' },
  { user: 'system:anonymous' },
  { user: 'system:serviceaccount:default:operator', isPod: true },
  { user: 'system:serviceaccount:kube-system:job-controller', userAgent: 'kube-controller-manager/v1.34.3' },
  clusterApi('/?timeout=5s'),
  clusterApi('/apis?timeout=10s'),
  clusterApi('/api/v1/namespaces/capi-system/pods/capi-controller-manager-1'),
  clusterApi('/api/v1/nodes?limit=500&resourceVersion=0'),
  clusterApi('/api/v1/namespaces?resourceVersion=412'),
  clusterApi('/api/v1/namespaces?limit=500'),
  clusterApi('/api/v1/namespaces?resourceVersion=412&watch=true'),
])('is not use: %j', (call) => {
  expect(isUse({ ...KUBECTL, ...call })).toBe(false);
});
