import type { ComponentSpec } from '../../../api/component.js';
import type { Exposure } from '../../../api/exposure.js';
import { API_PORT } from '../../../api/names.js';
import type { AllowanceSpec } from '../../../api/nested-allowance.js';
import { DEFAULT_ETCD_SIZE, type NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import { hostnamesIn, redirectsToTwin, twinOf } from '../../../isolation/patterns.js';
import type { Placement } from '../../../api/placement.js';
import { canonicalJson } from '../../../kube/digest.js';
import { parseQuantity } from '../../../kube/quantity.js';
import { COMPONENTS } from '../components/table.js';
import { LONGEST_EXPOSURE_BYTES, LONGEST_POD_SETTINGS_BYTES } from './record.js';

export const COMPONENT_FIELDS = COMPONENTS.flatMap(({ field }) => field ?? []);

// These are taken or left together: a flag is no use without its volume, nor a version without its image.
export const POD_SETTINGS = [
  'version',
  'imageRegistry',
  'imagePullSecrets',
  'placement',
  'runAs',
  'podMetadata',
  'etcd.quota',
  'apiServer.oidc',
  'apiServer.audit',
  'apiServer.tokenIssuer',
  'apiServer.encryption.enabled',
  ...COMPONENT_FIELDS.flatMap((component) =>
    ['image', 'resources', 'placement', 'extraArgs', 'extraVolumes'].map((field) => `${component}.${field}`),
  ),
];

type Field =
  | keyof NonNullable<AllowanceSpec['controlPlane']>
  | 'storageClasses'
  | 'ingressClasses'
  | 'hostnames'
  | 'loadBalancerPorts'
  // A hostname in an annotation. Unlike a route's, it is never free for the taking.
  | 'aliases'
  // No allowance gives it. The need's name is a sentence that says what to change.
  | 'none';

/** One thing that a NestedControlPlane asks of the host. */
export interface Need {
  /** The setting that asks, below `spec`. Empty for all the settings of the pods together. */
  readonly path: string;
  /** The field of an allowance that bounds it. */
  readonly field: Field;
  /** What that field has to list. For an amount, the name of the resource, if it has one. */
  readonly name: string;
  readonly amount?: string | number;
  /** What else makes it another request, such as an annotation's value. */
  readonly detail?: unknown;
}

/** Whether having the first gives all that the second asks for, whichever setting asks. */
export function includes(had: Need, asked: Need): boolean {
  const identity = ({ field, name, detail }: Need): string => canonicalJson([field, name, detail]);
  return identity(had) === identity(asked) && parseQuantity(asked.amount ?? 0) <= parseQuantity(had.amount ?? 0);
}

const named = (path: string, field: Field, name: string | undefined, detail?: unknown): Need[] =>
  name === undefined ? [] : [{ path, field, name, detail }];

const amountOf = (path: string, field: Field, amount: string | number | undefined, name = ''): Need[] =>
  amount === undefined ? [] : [{ path, field, name, amount }];

/** What cannot be recorded could never be taken back. */
function lengthNeeds(path: string, what: string, value: object, longest: number): Need[] {
  const isTooLong = Buffer.byteLength(JSON.stringify(value)) > longest;
  return named(path, 'none', isTooLong ? `Shorten ${what} to ${longest} bytes of JSON` : undefined);
}

/** @param hostname The name that it is routed by, which is checked separately. */
function aliasNeeds(path: string, [key, value]: [string, string], hostname: string | undefined): Need[] {
  if (key.endsWith('/server-alias-regex'))
    return named(path, 'none', `Remove ${key} from spec.${path}, since it could match any hostname`, value);
  const names = hostname && redirectsToTwin(key, value) ? [twinOf(hostname)] : hostnamesIn(key, value);
  return names.filter((name) => name !== hostname).flatMap((name) => named(path, 'aliases', name));
}

function metadataNeeds(path: string, metadata: NestedControlPlaneSpec['podMetadata'], hostname?: string): Need[] {
  return [
    ...(['labels', 'annotations'] as const).flatMap((field) =>
      Object.entries(metadata?.[field] ?? {}).flatMap(([key, value]) => named(`${path}.${field}`, field, key, value)),
    ),
    ...Object.entries(metadata?.annotations ?? {}).flatMap((one) => aliasNeeds(`${path}.annotations`, one, hostname)),
  ];
}

// Every pod tolerates these two for a while, and they reserve no node.
const HEALTH_TAINTS = new Set(['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable']);

function placementNeeds(path: string, namespace: string, placement: Placement = {}): Need[] {
  // Anti-affinity works both ways, so it also keeps the pods that it names off a node or a zone.
  const apart = placement.affinity?.podAntiAffinity;
  const terms = [
    ...(apart?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
    ...(apart?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map((one) => one.podAffinityTerm),
  ];
  return [
    ...named(`${path}.priorityClassName`, 'priorityClasses', placement.priorityClassName),
    ...(placement.tolerations ?? []).flatMap(({ key = '', value, effect }) =>
      HEALTH_TAINTS.has(key) ? [] : named(`${path}.tolerations`, 'taints', key || '*', [value || '', effect ?? '']),
    ),
    ...terms.flatMap((term) =>
      (term.namespaceSelector ? ['*'] : (term.namespaces ?? []))
        .filter((other) => other !== namespace)
        .flatMap((other) => named(`${path}.affinity`, 'antiAffinityNamespaces', other, term)),
    ),
  ];
}

const HARMLESS_PROJECTIONS = new Set(['configMap', 'downwardAPI', 'clusterTrustBundle']);

/** The schema does not look inside a volume's source, so it may have any shape. The host refuses a wrong one. */
function volumeNeeds(path: string, volume: NonNullable<ComponentSpec['extraVolumes']>[number]): Need[] {
  const { secret, projected, persistentVolumeClaim, csi } = volume;
  const ofSecret = (name: unknown): Need[] => named(path, 'secrets', typeof name === 'string' ? name : undefined);
  const sources = Array.isArray(projected?.sources) ? projected.sources : [];
  const modes = [...JSON.stringify(volume).matchAll(/"(?:defaultMode|mode)":(\d+)/g)];
  return [
    ...ofSecret(secret?.secretName),
    ...ofSecret(csi?.nodePublishSecretRef?.name),
    ...named(path, 'claims', persistentVolumeClaim && `${persistentVolumeClaim.claimName}`),
    ...named(path, 'csiDrivers', csi && `${csi.driver}`, csi?.volumeAttributes),
    ...sources.flatMap((source) =>
      Object.keys(source ?? {}).flatMap((kind) => {
        if (kind === 'secret') return ofSecret(source.secret?.name);
        if (HARMLESS_PROJECTIONS.has(kind)) return [];
        return named(path, 'serviceAccountTokens', 'true', source.serviceAccountToken?.audience);
      }),
    ),
    // An executable file can take the place of the image's program, or be run by a kubeconfig's plugin.
    ...(modes.some(([, mode]) => Number(mode) & 0o111) ? named(path, 'images', '*', volume.name) : []),
  ];
}

function componentNeeds(path: string, namespace: string, component: ComponentSpec = {}): Need[] {
  const { image, resources, placement, extraVolumes = [] } = component;
  return [
    ...named(`${path}.image`, 'images', image),
    ...(['requests', 'limits'] as const).flatMap((kind) =>
      Object.entries(resources?.[kind] ?? {}).map(
        ([name, amount]): Need => ({ path: `${path}.resources`, field: 'resources', name, amount, detail: kind }),
      ),
    ),
    ...placementNeeds(`${path}.placement`, namespace, placement),
    ...extraVolumes.flatMap((volume) => volumeNeeds(`${path}.extraVolumes`, volume)),
  ];
}

export const imagesIn = (registry: string): string => `${registry.replace(/\/$/, '')}/*`;

/** What its pods, its volumes and its Jobs take of the host. */
export function workloadNeeds(namespace: string, spec: NestedControlPlaneSpec): Need[] {
  const { members = 1, quota, storage } = spec.etcd ?? {};
  const claim = storage?.type === 'Ephemeral' ? undefined : { size: DEFAULT_ETCD_SIZE, ...storage };
  const podSettings = withValuesOf({ version: spec.version }, spec, POD_SETTINGS);
  return [
    ...amountOf('replicas', 'replicas', spec.replicas ?? 1),
    ...amountOf('etcd.members', 'etcdMembers', members),
    ...amountOf('etcd.quota', 'etcdStorage', quota),
    ...amountOf('etcd.storage.size', 'etcdStorage', claim?.size),
    ...named('etcd.storage.className', 'storageClasses', claim?.className),
    ...named('imageRegistry', 'images', spec.imageRegistry && imagesIn(spec.imageRegistry)),
    ...placementNeeds('placement', namespace, spec.placement),
    ...metadataNeeds('podMetadata', spec.podMetadata),
    ...COMPONENT_FIELDS.flatMap((field) => componentNeeds(field, namespace, spec[field])),
    ...lengthNeeds('', 'the settings of the pods', podSettings, LONGEST_POD_SETTINGS_BYTES),
  ];
}

/** The name that the host routes by. For the other types, `host` only goes into certificates and kubeconfigs. */
export function routedHostname({ type, host }: Exposure = {}): string | undefined {
  return type === 'Ingress' || type === 'TLSRoute' ? host?.toLowerCase().replace(/\.$/, '') : undefined;
}

function balancerNeeds({ port, loadBalancerClass }: Exposure['service'] = {}): Need[] {
  const [path, ports] = port === undefined ? ['exposure.type', [API_PORT, 443]] : ['exposure.service.port', [port]];
  return ports.flatMap((one) => named(path, 'loadBalancerPorts', String(one), loadBalancerClass));
}

export function exposureNeeds(exposure: Exposure = {}): Need[] {
  const { type, service } = exposure;
  const ingress = type === 'Ingress' ? exposure.ingress : undefined;
  const nodePort = type === 'NodePort' || type === 'LoadBalancer' ? service?.nodePort : undefined;
  const hostname = routedHostname(exposure);
  // The schema bounds the source ranges, and narrowing them must never be refused.
  const counted = { ...exposure, service: { ...service, loadBalancerSourceRanges: undefined } };
  return [
    ...named('exposure.host', 'hostnames', hostname),
    ...named('exposure.service.nodePort', 'nodePorts', nodePort?.toString()),
    ...(type === 'LoadBalancer' ? balancerNeeds(service) : []),
    ...metadataNeeds('exposure.service', service, hostname),
    ...named('exposure.ingress.className', 'ingressClasses', ingress?.className),
    ...metadataNeeds('exposure.ingress', ingress, hostname),
    ...lengthNeeds('exposure', 'spec.exposure', counted, LONGEST_EXPOSURE_BYTES),
  ];
}

type Tree = Record<string, unknown>;

function copyInto(target: Tree, source: Tree | undefined, [key = '', ...rest]: readonly string[]): Tree {
  const { [key]: present, ...others } = target;
  const value =
    rest.length === 0 ? source?.[key] : copyInto((present ?? {}) as Tree, source?.[key] as Tree | undefined, rest);
  const isAbsent = value === undefined || (rest.length > 0 && Object.keys(value as Tree).length === 0);
  return isAbsent ? others : { ...others, [key]: value };
}

/** The spec, with what the source has at each of the paths, such as `etcd.storage.size`. */
export function withValuesOf(
  spec: NestedControlPlaneSpec,
  source: Partial<NestedControlPlaneSpec>,
  paths: readonly string[],
): NestedControlPlaneSpec {
  return paths.reduce<Tree>(
    (result, path) => copyInto(result, source, path.split('.')),
    spec,
  ) as NestedControlPlaneSpec;
}
