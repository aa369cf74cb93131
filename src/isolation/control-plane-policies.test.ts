import { expect, test } from '@jest/globals';
import { controlPlanePolicies } from './control-plane-policies.js';

test("the API server may dial each kubelet port at the Service's address, which is all that EKS sees", () => {
  const network = { isolated: true, allowedEgressRanges: [], allowedEgressNamespaces: [], allowedIngressRanges: [] };
  const ports = { nodePorts: [30001, 30002], clusterIPs: ['10.96.0.7'], addresses: [], gatewayPort: 1 };
  const kubeletPorts = { ...ports, gatewayNamespace: 'capn-system', host: 'gateway' };
  const policies = controlPlanePolicies(
    { cluster: 'team/demo', workloadNamespace: 'work', network, kubeletPorts },
    'capn-system',
    [],
  );
  expect(policies.flatMap(({ spec }) => spec?.egress ?? [])).toContainEqual({
    to: [{ ipBlock: { cidr: '10.96.0.7/32' } }],
    ports: ports.nodePorts.map((port) => ({ protocol: 'TCP', port })),
  });
});
