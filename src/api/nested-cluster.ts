import * as Type from 'typebox/type';
import type { KubeObject } from '../kube/objects.js';
import { API_VERSION, conditionColumn, type Kind } from './kind.js';
import { commonStatus, fields, hostOrAddress, port } from './schema.js';

const Spec = fields({
  controlPlaneEndpoint: fields(
    { host: hostOrAddress('The address.'), port: port('The port.') },
    { description: "The API server's address, which Cluster API copies once. Default: its Service's name." },
  ),
});

const Status = fields({
  ...commonStatus,
  initialization: fields({
    provisioned: Type.Boolean({ description: 'Cluster API may connect to the tenant.' }),
  }),
});

export interface NestedCluster extends KubeObject {
  spec?: Type.Static<typeof Spec>;
  status?: Type.Static<typeof Status>;
}

export const NESTED_CLUSTERS: Kind<NestedCluster> = {
  apiVersion: `infrastructure.cluster.x-k8s.io/${API_VERSION}`,
  kind: 'NestedCluster',
  plural: 'nestedclusters',
  shortName: 'nc',
  description: 'How a tenant sits on the host.',
  spec: Spec,
  templateSpec: Spec,
  status: Status,
  columns: [
    conditionColumn('Ready', 'Ready'),
    { name: 'Endpoint', type: 'string', jsonPath: '.spec.controlPlaneEndpoint.host' },
  ],
};
