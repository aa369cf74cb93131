import * as Type from 'typebox/type';
import { DNS_NAME_PATTERN } from '../api/schema.js';
import type { Node } from '../kube/resources.js';

// Monitoring dials a Node's first InternalIP at its kubelet port. That address has to be a host node's, or node ports
// would not answer at it, and there port 10250 is the host's own kubelet. So once a tenant has such a client, each of
// its Nodes shows a node port that leads to the gateway. The syncer asks for these, and the manager opens them.

/** Below the activators' ports, and those that a kernel picks for outgoing connections. */
export const GATEWAY_KUBELET_PORTS = { first: 11_000, count: 9000 } as const;

export const KubeletPorts = Type.Object({
  /** Nodes that share an address take one each. Empty while the last is being closed. */
  nodePorts: Type.Array(Type.Integer()),
  /** The addresses of the host nodes at which the tenant may dial them. */
  addresses: Type.Array(Type.String()),
  /** Where they lead: a port of the syncer's pods that only this tenant has. */
  gatewayPort: Type.Integer(),
  gatewayNamespace: Type.String({ pattern: DNS_NAME_PATTERN }),
  /** The name at which the API server finds the gateway on the same numbers, since it too dials a Node's kubelet port. */
  host: Type.String({ pattern: DNS_NAME_PATTERN }),
  /** The addresses of that name. */
  clusterIPs: Type.Optional(Type.Array(Type.String())),
});
export type KubeletPorts = Type.Static<typeof KubeletPorts>;

/** The data of the syncer's report. */
export interface KubeletPortRequest {
  /** The most Nodes that share an address. */
  readonly kubeletPorts: string;
  /** With commas between them. */
  readonly addresses: string;
}

export const internalIps = ({ status }: Node): string[] =>
  (status?.addresses ?? []).flatMap(({ type, address }) => (type === 'InternalIP' ? address : []));
