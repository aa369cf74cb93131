import * as Type from 'typebox/type';
import type { KubeObject } from '../kube/objects.js';
import { amounts, definitionName, GatewayName, IMPORTED_KINDS, Reference, SyncLimits } from './isolation.js';
import { API_VERSION, type Kind } from './kind.js';
import { choice, cidr, fields, hostnamePattern, labelMap, listOf, namePattern } from './schema.js';

const names = (description: string): Type.TArray<Type.TString> => listOf(namePattern(), description);
const ranges = (description: string): Type.TArray<Type.TString> => listOf(cidr(), description);

const Account = Type.Object({
  name: namePattern(),
  podLabels: Type.Optional(labelMap('Put on each host pod that runs as it.')),
});
const Source = Type.Object({
  kind: choice(IMPORTED_KINDS, 'The kind of object.'),
  namespace: namePattern(),
  name: namePattern(),
});
const CustomKind = Type.Object({
  name: definitionName(),
  references: Type.Optional(
    listOf(Reference, 'Every field that names another object. All others go to the host as they are.'),
  ),
});

const Spec = fields(
  {
    namespaces: names('The namespaces whose Clusters it is for. * is all of them.'),
    privileged: Type.Boolean({ description: 'Allows spec.pods.allowPrivileged.' }),
    runtimeClasses: names('Bounds spec.pods.allowedRuntimeClasses.'),
    taints: names("Bounds spec.pods.allowedTaints, and with it a NestedMachine's tolerations."),
    priorityClasses: names("Bounds the host's classes in spec.pods.priorityClasses."),
    serviceAccounts: listOf(Account, "Bounds the host's ServiceAccounts in spec.pods.serviceAccounts."),
    annotations: names('Bounds spec.allowedAnnotations.'),
    storageClasses: names('Bounds spec.storage.allowedClasses. If no allowance has this field, all are allowed.'),
    endpointRanges: ranges('Bounds spec.services.allowedEndpointRanges.'),
    externalRanges: ranges('Bounds spec.services.allowedExternalRanges.'),
    openNetwork: Type.Boolean({ description: 'Allows spec.network.isolated to be false.' }),
    egressRanges: ranges(
      'Bounds spec.network.allowedEgressRanges. Only a link-local range allows a link-local address.',
    ),
    egressNamespaces: names('Bounds spec.network.allowedEgressNamespaces.'),
    hostnames: listOf(hostnamePattern(), 'Bounds spec.ingress.allowedHostnames.'),
    ingressClasses: names('Bounds spec.ingress.allowedClasses. If no allowance has this field, all are allowed.'),
    gateways: listOf(GatewayName, 'Bounds spec.ingress.allowedGateways.'),
    imports: listOf(Source, 'Bounds spec.imports.'),
    customResources: listOf(CustomKind, 'Bounds spec.customResources.'),
    quota: amounts('The most that spec.quota.hard may say, for each Cluster. It also holds where that says nothing.'),
    syncLimits: { ...SyncLimits, description: 'The most that spec.syncLimits may say.' } as typeof SyncLimits,
  },
  { required: ['namespaces'] },
);

export type AllowanceSpec = Type.Static<typeof Spec>;

export interface NestedAllowance extends KubeObject {
  spec: AllowanceSpec;
}

export const NESTED_ALLOWANCES: Kind<NestedAllowance> = {
  apiVersion: `infrastructure.cluster.x-k8s.io/${API_VERSION}`,
  kind: 'NestedAllowance',
  plural: 'nestedallowances',
  shortName: 'nallow',
  description: "What the host's administrator lets NestedClusters ask for. It has no namespace, and several add up.",
  clusterWide: true,
  spec: Spec,
  columns: [{ name: 'Namespaces', type: 'string', jsonPath: '.spec.namespaces' }],
};
