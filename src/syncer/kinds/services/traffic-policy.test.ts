import { expect, test } from '@jest/globals';
import { MACHINE_LABEL } from '../../../api/labels.js';
import type { Node, Pod, ServiceSpec } from '../../../kube/resources.js';
import { HOST_SCOPE, pod, settings } from '../../syncer.fixture.js';
import { localPolicyNotices } from './traffic-policy.js';
import { translateService } from './translate.js';

const service = (spec: ServiceSpec) => ({ metadata: { namespace: 'shop', name: 'agent' }, spec });
const hostNode = (kubeletVersion: string) =>
  ({ metadata: { name: 'n' }, status: { nodeInfo: { kubeletVersion } } }) as Node;

test.each<[string, boolean, string[], (string | undefined)[]]>([
  ['Local', false, ['v1.34.3'], ['Local', undefined]],
  ['Local', true, ['v1.34.3', 'v1.35.2-eks-113cf36', 'v1.36.1+k3s1'], ['Cluster', 'PreferSameNode']],
  ['Local', true, ['v1.34.3', 'v1.33.4'], ['Cluster', undefined]],
  ['Cluster', true, ['v1.34.3'], ['Cluster', undefined]],
])('the policy %s, with a pod off its lender (%s) on %j, is %j on the host', (policy, isOff, versions, expected) => {
  const given = service({ type: 'NodePort', internalTrafficPolicy: policy, externalTrafficPolicy: 'Local' });
  const context = { hasPodOffLender: isOff, hostNodes: versions.map(hostNode) };
  const { spec } = translateService(HOST_SCOPE, given, settings(), context).host;
  expect([spec?.internalTrafficPolicy, spec?.trafficDistribution]).toEqual(expected);
  expect(spec?.externalTrafficPolicy).toBe('Local');
});

const off: Pod = { ...pod({ nodeName: 'm-1' }, { labels: { app: 'web' } }), status: { hostIP: '10.0.0.2' } };
const external = { type: 'NodePort', externalTrafficPolicy: 'Local', selector: { app: 'web' } };

test.each<[ServiceSpec, Pod[], RegExp[]]>([
  [{ internalTrafficPolicy: 'Local' }, [off], [/10\.0\.0\.2, apart from its Node m-1.*on any Node/]],
  [{ internalTrafficPolicy: 'Local' }, [], []],
  [external, [off], [/node ports reach it at that address/]],
  [external, [{ ...off, metadata: { ...off.metadata, namespace: 'blog' } }], []],
  [{ ...external, selector: { app: 'db' } }, [off], []],
  [{ ...external, type: 'LoadBalancer' }, [off], []],
])('the notices of %j', (spec, pods, expected) => {
  expect(localPolicyNotices(service(spec), pods, [])).toEqual(expected.map((text) => expect.stringMatching(text)));
});

test('a Service says when two Machines have one host node', () => {
  const machines = (...addresses: string[]) =>
    addresses.map((address, index) => ({
      metadata: { name: `m-${index}`, labels: { [MACHINE_LABEL]: 'true' } },
      status: { addresses: [{ type: 'InternalIP', address }] },
    }));
  const notices = (nodes: Node[]) => localPolicyNotices(service({ internalTrafficPolicy: 'Local' }), [], nodes);
  expect(notices(machines('10.0.0.1', '10.0.0.2', '10.0.0.1'))).toEqual([expect.stringContaining('m-0 and m-2 share')]);
  expect(notices(machines('10.0.0.1', '10.0.0.2'))).toEqual([]);
});
