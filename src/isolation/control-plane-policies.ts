import * as allow from './allow-rules.js';
import { APP_LABEL, clusterLabels, type Component, COMPONENT_LABEL } from '../api/labels.js';
import { GATEWAY_PORT, MANAGER_APP, SYNCER_NAME } from '../api/names.js';
import { parseKey } from '../kube/objects.js';
import type { LabelSelector, NetworkPolicy } from '../kube/resources.js';
import type { TenantSettings } from '../protocol/handover.js';

// OpenShift's DNS pods listen here.
const OTHER_DNS_PORT = 5353;

export const isolationPolicyName = (cluster: string, part: string): string => `capn-${cluster}-${part}`;

/**
 * The NetworkPolicies around a tenant's control plane. Anyone may connect to the API server, which authenticates them.
 * @param settings With `nodeAddresses` only if the tenant's pods, such as webhooks, may be on their nodes' network.
 * @param apiClients The components other than etcd and the API server.
 */
export function controlPlanePolicies(
  settings: allow.IsolationSettings & Pick<TenantSettings, 'kubeletPorts' | 'nodeAddresses'>,
  providerNamespace: string,
  apiClients: readonly Component[],
): NetworkPolicy[] {
  const { namespace = '', name: cluster } = parseKey(settings.cluster);
  const selecting = (...values: Component[]): LabelSelector => ({
    matchLabels: clusterLabels(cluster),
    matchExpressions: [{ key: COMPONENT_LABEL, operator: 'In', values }],
  });
  const etcdClients = [
    allow.componentPeer(settings, 'apiserver'),
    allow.componentPeer(settings, 'etcd'),
    allow.podsIn(namespace, { [COMPONENT_LABEL]: 'backup' }),
    allow.HOST_PODS,
  ];
  // The manager is denied, so that it can test whether the host enforces any of this.
  const notTheManager = { key: APP_LABEL, operator: 'NotIn', values: [MANAGER_APP] };
  const monitors = {
    ...allow.HOST_PODS,
    podSelector: { matchExpressions: [...(allow.HOST_PODS.podSelector?.matchExpressions ?? []), notTheManager] },
  };
  const { clusterIPs = [], nodePorts = [] } = settings.kubeletPorts ?? {};
  const egress = [
    { peer: allow.componentPeer(settings, 'etcd') },
    { peer: allow.componentPeer(settings, 'apiserver') },
    { peer: allow.podsIn(providerNamespace, { [APP_LABEL]: SYNCER_NAME }), ports: allow.tcp(GATEWAY_PORT) },
    ...allow.toService(clusterIPs, nodePorts.flatMap(allow.tcp)),
    { peer: allow.HOST_PODS, ports: allow.dnsPorts(OTHER_DNS_PORT) },
    ...allow.toRanges(settings.nodeAddresses ?? []),
    ...allow.sharedEgress(settings, allow.controlPlaneResolvers(settings)),
  ];
  return [
    {
      metadata: { name: isolationPolicyName(cluster, 'etcd') },
      spec: { podSelector: selecting('etcd'), policyTypes: ['Ingress'], ingress: [{ from: etcdClients }] },
    },
    {
      metadata: { name: isolationPolicyName(cluster, 'controller-manager') },
      spec: {
        podSelector: selecting(...apiClients),
        policyTypes: ['Ingress'],
        ingress: [{ from: [monitors] }],
      },
    },
    {
      metadata: { name: isolationPolicyName(cluster, 'egress') },
      spec: {
        podSelector: selecting('apiserver', 'etcd', ...apiClients),
        policyTypes: ['Egress'],
        egress: allow.egressRules(egress),
      },
    },
  ];
}
