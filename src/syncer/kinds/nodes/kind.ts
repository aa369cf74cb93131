import { type Node, NODES } from '../../../kube/resources.js';
import { nodeLoop } from './loop.js';
import type { MirroredKind } from '../definition.js';

export const nodes: MirroredKind<Node> = {
  type: 'mirrored',
  resource: NODES,
  tenantCache: { indexes: { state: ({ spec }) => (spec?.unschedulable ? ['cordoned'] : []) } },
  hostCache: {
    // These fields reveal other tenants, and are most of a Node's size.
    trim: (node) => ({
      ...node,
      status: { ...node.status, images: undefined, volumesAttached: undefined, volumesInUse: undefined },
    }),
  },
  loops: (tenant) => [nodeLoop(tenant)],
};
