import { Ajv } from 'ajv';
import * as Type from 'typebox/type';
import { AccountMapping, GatewayName, Reference } from '../api/host-access.js';
import { DOMAIN } from '../api/labels.js';
import { NODE_MODES, NodeSelector } from '../api/nested-cluster.js';
import { PLACEMENT_FIELDS } from '../api/nested-machine.js';
import { choice, DNS_NAME_PATTERN, fields, mapOf } from '../api/schema.js';
import { secretText } from '../kube/objects.js';
import type { Secret } from '../kube/resources.js';
import { KubeletPorts } from './kubelet-ports.js';

// All that the manager gives the syncer about one tenant, in one Secret named after the tenant's ID.
// During an upgrade either may be the newer one, so fields are only ever added, and unknown ones are ignored.

export const SETTINGS_KEY = 'settings.json';
/** The NestedCluster's spec, from which the manager works out the tenant's rights if that object is gone. */
export const SPEC_KEY = 'spec.json';

const name = Type.String({ pattern: DNS_NAME_PATTERN });

const texts = Type.Array(Type.String());

/** A kind that is served on the host, and whose objects go there. */
const CustomKind = Type.Object({
  definition: name,
  apiVersion: Type.String({ pattern: '^[-a-z0-9.]+/[-a-z0-9]+$' }),
  kind: Type.String(),
  plural: name,
  hasStatusPath: Type.Boolean(),
  references: Type.Array(Reference),
});
export type CustomKind = Type.Static<typeof CustomKind>;

const ImportedService = Type.Object({
  target: Type.Object({ namespace: name, name }),
  hostNamespace: name,
  addresses: texts,
  selector: Type.Optional(mapOf(Type.String(), {})),
  ports: Type.Array(
    Type.Object({
      name: Type.Optional(Type.String()),
      protocol: Type.Optional(Type.String()),
      appProtocol: Type.Optional(Type.String()),
      port: Type.Integer(),
      targetPort: Type.Optional(Type.Union([Type.Integer(), Type.String()])),
    }),
  ),
});
export type ImportedService = Type.Static<typeof ImportedService>;

const SyncedMachine = fields({
  ...PLACEMENT_FIELDS,
  /** The extended resources in the NestedMachine's capacity, which its pods ask the host for. */
  hostResources: texts,
});

const TenantSettings = Type.Object({
  format: Type.Integer({ minimum: 1, maximum: 1 }),
  /** The Cluster, as `namespace/name`. */
  cluster: Type.String(),
  server: Type.String({ pattern: '^https://' }),
  /** The ClusterIP of the API server's Service on the host. */
  apiAddress: Type.String({ minLength: 2 }),
  gatewayHost: name,
  workloadNamespace: name,
  dnsDomain: Type.String({ pattern: '^[-A-Za-z0-9_.]+$' }),
  /** Those of the manager's host node, which stand for every node's. */
  nodeSearchDomains: Type.Optional(Type.Array(Type.String())),
  dnsImage: Type.String(),
  /** For the init container that writes a pod's hosts file. */
  providerImage: Type.Optional(Type.String()),
  /** CoreDNS's user ID, on a host that gives the workload namespace a range of them. */
  dnsUser: Type.Optional(Type.Integer({ minimum: 1 })),
  nodeMode: choice(NODE_MODES, 'The mode in effect.'),
  nodeSelector: Type.Optional(NodeSelector),
  /** By Node name. */
  machines: mapOf(SyncedMachine, {}),
  mirrorClasses: Type.Boolean(),
  /** The host's class for each name in the tenant. `allowedClasses` still applies. */
  storageClasses: Type.Optional(mapOf(Type.String(), {})),
  allowedClasses: Type.Optional(Type.Array(Type.String())),
  /** The tenant gets the snapshot kinds, which the host serves. */
  snapshots: Type.Optional(Type.Boolean()),
  allowedSnapshotClasses: Type.Optional(texts),
  allowedEndpointRanges: texts,
  allowedExternalRanges: texts,
  /** Whether Services get load balancers and node ports. Absent means true. */
  publishServices: Type.Optional(Type.Boolean()),
  allowedAnnotations: texts,
  allowedLoadBalancerPorts: Type.Optional(texts),
  workloadNamespaceUid: Type.String(),
  pods: Type.Object({
    allowPrivileged: Type.Boolean(),
    allowedRuntimeClasses: texts,
    allowedTaints: texts,
    priorityClasses: mapOf(Type.String(), {}),
    serviceAccounts: Type.Array(
      Type.Object({ ...AccountMapping.properties, podLabels: Type.Optional(mapOf(Type.String(), {})) }),
    ),
  }),
  network: Type.Object({
    isolated: Type.Boolean(),
    /** Absent means true. */
    allowInternet: Type.Optional(Type.Boolean()),
    allowedEgressRanges: texts,
    allowedEgressNamespaces: texts,
    allowedIngressRanges: texts,
  }),
  /** The host's own public addresses, which do not count as the internet. */
  hostRanges: Type.Optional(texts),
  /** The pods of the host's cluster DNS, and the Service range that leads to them. Workloads may not ask these. */
  hostDnsAddresses: Type.Optional(texts),
  /** The addresses of the host's nodes, if its pods may use their network. */
  nodeAddresses: Type.Optional(texts),
  /** The host has been seen to ignore a NetworkPolicy. */
  policiesIgnored: Type.Boolean(),
  ingress: Type.Object({
    allowedHostnames: texts,
    allowedClasses: Type.Optional(texts),
    allowedGateways: Type.Array(GatewayName),
  }),
  /** Only while there are Gateways to attach to. */
  routeKind: Type.Optional(CustomKind),
  customKinds: Type.Array(CustomKind),
  importedServices: Type.Array(ImportedService),
  /** The Secrets and ConfigMaps that wait in the workload namespace, as `Kind/namespace/name` in the tenant. */
  importedCopies: texts,
  metrics: Type.Boolean(),
  /** Only while the syncer asks for them. */
  kubeletPorts: Type.Optional(KubeletPorts),
  /** Set when the tenant's quota allows fewer than it needs. */
  kubeletPortLimit: Type.Optional(Type.Integer()),
  sleepsWhenIdle: Type.Optional(Type.Boolean()),
  /** Set while its API server is stopped or starting again. */
  asleep: Type.Optional(Type.Object({ stopWorkloads: Type.Boolean() })),
  workloadsStoppedAt: Type.Optional(Type.String()),
  /** The UID of the NestedRestore that the tenant's data last came from. */
  lastRestore: Type.Optional(Type.String()),
  limits: Type.Object({ objects: Type.Number(), bytes: Type.Number(), requestsPerSecond: Type.Number({ minimum: 1 }) }),
});
export type TenantSettings = Type.Static<typeof TenantSettings>;

interface Credential {
  /** What verifies the other side. */
  readonly ca: string;
  readonly cert: string;
  readonly key: string;
}

export interface Handover {
  readonly id: string;
  readonly settings: TenantSettings;
  /** The syncer's identity in the tenant. */
  readonly client: Credential;
  /** What the gateway serves to this tenant's API server. */
  readonly gateway: Credential;
  /** What verifies the API server when it calls the metrics API. */
  readonly proxyCa: string;
  /** What the gateway serves on the tenant's kubelet ports, if it has any. Its cluster CA signs it. */
  readonly kubelet?: Credential;
}

export function handoverTexts({
  settings,
  client,
  gateway,
  proxyCa,
  kubelet,
}: Omit<Handover, 'id'>): Record<string, string> {
  const files = (stem: string, { ca, cert, key }: Credential): Record<string, string> => ({
    [`${stem}-ca.crt`]: ca,
    [`${stem}.crt`]: cert,
    [`${stem}.key`]: key,
  });
  return {
    [SETTINGS_KEY]: JSON.stringify(settings),
    ...files('client', client),
    ...files('gateway', gateway),
    'proxy-ca.crt': proxyCa,
    ...(kubelet && files('kubelet', kubelet)),
  };
}

/** It has settings and no credentials: the tenant is not synced or served, but can still lose rights. */
export const isSuspended = ({ data = {} }: Secret): boolean => !data['client.key'] && !data['gateway.key'];

/** Returns a function that reads a hand-over Secret, and throws with the cause if it is not one. */
export function handoverReader(): (secret: Secret) => Handover {
  const ajv = new Ajv({ keywords: ['x-kubernetes-validations'], formats: { int64: true } });
  const validate = ajv.compile<TenantSettings>(TenantSettings);
  return (secret) => {
    const text = (key: string): string => {
      const value = secretText(secret, key);
      if (!value && (key === SETTINGS_KEY || !isSuspended(secret))) throw new Error(`it lacks ${key}`);
      return value;
    };
    const credential = (stem: string): Credential => ({
      ca: text(`${stem}-ca.crt`),
      cert: text(`${stem}.crt`),
      key: text(`${stem}.key`),
    });
    const settings: unknown = JSON.parse(text(SETTINGS_KEY));
    if (!validate(settings)) throw new Error(ajv.errorsText(validate.errors, { dataVar: SETTINGS_KEY }));
    return {
      id: secret.metadata.name,
      settings: isSuspended(secret) ? { ...settings, asleep: settings.asleep ?? { stopWorkloads: false } } : settings,
      client: credential('client'),
      gateway: credential('gateway'),
      proxyCa: text('proxy-ca.crt'),
      ...(secret.data?.['kubelet.key'] && { kubelet: credential('kubelet') }),
    };
  };
}

// What the syncer reports to the manager about its work, in the hand-over namespace.

/** Each syncer process renews a Lease whose name starts with this. */
export const SYNCER_LEASE_PREFIX = 'syncer-';
/** On that Lease, once the process has begun to shut down. */
export const LEAVING_ANNOTATION = `${DOMAIN}/leaving`;

/**
 * `sync`: it cannot read what it syncs. `failures`: one lasts, and no event in the tenant can show it.
 * `claims`: some have lost their volumes. `pods`: some still use a withdrawn right.
 * `kubelets`: no fault, but a `KubeletPortRequest`.
 */
export type ReportTopic = 'sync' | 'failures' | 'claims' | 'pods' | 'kubelets';

/** A ConfigMap with a reason and a message, which exists while something is wrong. */
export const reportName = (id: string, topic: ReportTopic): string => `${id}-${topic}`;
