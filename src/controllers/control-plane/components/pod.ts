import { type ComponentSpec, DEFAULT_GC_PERCENT, OWN_MOUNT_ROOT, OWN_VOLUME_PREFIX } from '../../../api/component.js';
import { componentLabels, FILE_ANNOTATION_PREFIX, READ_AT_START_ANNOTATION } from '../../../api/labels.js';
import type { NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import { digest } from '../../../kube/digest.js';
import { asText, parseQuantity } from '../../../kube/quantity.js';
import type { Container, Deployment, PodSpec, PodTemplate, Volume } from '../../../kube/resources.js';
import type { DesiredState } from '../desired-state.js';
import { certificatesName, type ComponentDefinition, settingsOf, workloadName } from './definition.js';
import type { PlannedWorkload } from './rollout.js';

const CREDENTIALS_VOLUME = `${OWN_VOLUME_PREFIX}credentials`;
const NON_ROOT = 65532;

export const credentialFile = (key: string): string => `${OWN_MOUNT_ROOT}/${key}`;

/** What sets one component's pod apart from the others'. */
export interface PodPlan {
  readonly flags: Flags;
  readonly requests: Readonly<Record<string, string>>;
  readonly ports: Readonly<Record<string, number>>;
  readonly probes: { readonly port: string; readonly https: boolean; readonly live: string; readonly ready: string };
  /** Secrets to mount beside its own, each whole or as a map from key to file name. */
  readonly secrets?: readonly { readonly name: string; readonly files?: Readonly<Record<string, string>> }[];
  /** Files beside them, by name. They are part of the pod, so a bad one cannot reach a pod that works. */
  readonly files?: Readonly<Record<string, string>>;
  /** What the process reads only once. A change restarts it. */
  readonly readAtStart?: readonly string[];
  readonly defaultGcPercent?: number;
  readonly capabilities?: string[];
  readonly env?: Container['env'];
  readonly mounts?: Container['volumeMounts'];
  readonly volumes?: readonly Volume[];
  readonly annotations?: Readonly<Record<string, string>>;
  /** The user's other settings that reach the pod. */
  readonly inputs?: object;
}

interface PlannedPod {
  readonly template: PodTemplate;
  /** A digest of what the user chose, and of nothing that a newer provider would choose differently. */
  readonly inputs: string;
}

/** An old pod goes only once its successor is ready, so even one replica is replaced without a gap. */
export function buildDeployment(
  desired: DesiredState,
  component: ComponentDefinition,
  replicas: number,
  plan: PodPlan,
): PlannedWorkload<Deployment> {
  const { template, inputs } = buildPod(desired, component, plan);
  const labels = componentLabels(desired.cluster, component.name);
  const strategy = { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
  const spec = { replicas, revisionHistoryLimit: 1, strategy, selector: { matchLabels: labels }, template };
  return { inputs, object: { metadata: { name: workloadName(desired.cluster, component), labels }, spec } };
}

export function buildPod({ cluster, spec }: DesiredState, component: ComponentDefinition, plan: PodPlan): PlannedPod {
  const { image, resources, gcPercent, placement, extraArgs, extraVolumes } = settingsOf(component, spec) ?? {};
  const { imageRegistry, imagePullSecrets, runAs, podMetadata } = spec;
  const labels = componentLabels(cluster, component.name);
  const readAtStart = digest(plan.readAtStart ?? []);
  const files = Object.entries(plan.files ?? {}).map(([name, text]) => [FILE_ANNOTATION_PREFIX + name, text] as const);
  const spread = {
    weight: 100,
    podAffinityTerm: { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: labels } },
  };
  return {
    inputs: digest({
      ...plan.inputs,
      imageRegistry,
      imagePullSecrets,
      runAs,
      podMetadata,
      sharedPlacement: spec.placement,
      image,
      resources,
      gcPercent,
      placement,
      extraArgs,
      extraVolumes,
      readAtStart,
    }),
    template: {
      metadata: {
        labels: { ...podMetadata?.labels, ...labels },
        annotations: {
          ...podMetadata?.annotations,
          ...plan.annotations,
          ...Object.fromEntries(files),
          [READ_AT_START_ANNOTATION]: readAtStart,
        },
      },
      spec: {
        affinity: { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [spread] } },
        ...spec.placement,
        ...placement,
        automountServiceAccountToken: false,
        // Thousands of Services in the namespace would make the environment too large to start a process with.
        enableServiceLinks: false,
        imagePullSecrets,
        securityContext: securityContext(runAs),
        containers: [container(spec, component, plan)],
        volumes: [
          credentialsVolume([{ name: certificatesName(cluster, component) }, ...(plan.secrets ?? [])], plan.files),
          ...(plan.volumes ?? []),
          ...(extraVolumes ?? []).map(({ mountPath: _path, readOnly: _readOnly, ...volume }) => volume),
        ],
      },
    },
  };
}

function container(spec: NestedControlPlaneSpec, component: ComponentDefinition, plan: PodPlan): Container {
  const { probes, defaultGcPercent = DEFAULT_GC_PERCENT.others } = plan;
  const settings = settingsOf(component, spec) ?? {};
  const probe = (path: string, periodSeconds: number, failureThreshold: number): Container['livenessProbe'] => ({
    httpGet: { path, port: probes.port, scheme: probes.https ? 'HTTPS' : 'HTTP' },
    periodSeconds,
    failureThreshold,
    timeoutSeconds: 10,
  });
  return {
    name: component.program,
    image: settings.image ?? component.image(spec),
    command: [component.program],
    args: renderFlags(plan.flags, settings.extraArgs),
    env: [...(plan.env ?? []), { name: 'GOGC', value: String(settings.gcPercent ?? defaultGcPercent) }],
    ports: Object.entries(plan.ports).map(([name, containerPort]) => ({ name, containerPort })),
    resources: resourcesOf(plan.requests, settings),
    // The startup probe is the quick one, so that a new pod is used at once and a settled one is probed rarely.
    startupProbe: probe(probes.ready, 1, 600),
    readinessProbe: probe(probes.ready, 5, 3),
    livenessProbe: probe(probes.live, 10, 8),
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'], add: plan.capabilities },
    },
    terminationMessagePolicy: 'FallbackToLogsOnError',
    volumeMounts: [
      { name: CREDENTIALS_VOLUME, mountPath: OWN_MOUNT_ROOT, readOnly: true },
      ...(plan.mounts ?? []),
      ...(settings.extraVolumes ?? []).map(({ name, mountPath, readOnly }) => ({ name, mountPath, readOnly })),
    ],
  };
}

function resourcesOf(defaults: PodPlan['requests'], settings: ComponentSpec): Container['resources'] {
  const limits = asText(settings.resources?.limits ?? {});
  // A default above the user's limit would make the pod invalid.
  const fitting = Object.entries(defaults).map(([name, amount]) => {
    const limit = limits[name] ?? amount;
    return [name, parseQuantity(limit) < parseQuantity(amount) ? limit : amount];
  });
  return { limits, requests: asText({ ...Object.fromEntries(fitting), ...settings.resources?.requests }) };
}

export function securityContext(runAs: NestedControlPlaneSpec['runAs']): PodSpec['securityContext'] {
  const fallback = runAs?.hostAssigned ? undefined : NON_ROOT;
  return {
    runAsNonRoot: true,
    runAsUser: runAs?.user ?? fallback,
    runAsGroup: runAs?.group ?? fallback,
    fsGroup: runAs?.fsGroup ?? fallback,
    seccompProfile: { type: 'RuntimeDefault' },
  };
}

/** One volume and no `subPath`, so that the kubelet swaps renewed files in together. */
function credentialsVolume(secrets: NonNullable<PodPlan['secrets']>, own: PodPlan['files'] = {}): Volume {
  const sources = secrets.map(({ name, files }) => ({
    secret: { name, items: files && Object.entries(files).map(([key, path]) => ({ key, path })) },
  }));
  const items = Object.keys(own).map((path) => ({
    path,
    fieldRef: { fieldPath: `metadata.annotations['${FILE_ANNOTATION_PREFIX}${path}']` },
  }));
  return {
    name: CREDENTIALS_VOLUME,
    projected: { sources: [...sources, ...(items.length > 0 ? [{ downwardAPI: { items } }] : [])] },
  };
}

export type Flags = Readonly<
  Record<string, string | readonly string[] | { readonly variable: string } | { readonly each: readonly string[] }>
>;

/** The kubelet expands `$(NAME)` in arguments, and turns `$$` into `$`. */
export const literal = (text: string): string => text.replaceAll('$', () => '$$');

/** Ours, then the user's. The user's replaces ours of the same name, unless ours is a list: then it adds to it. */
export function renderFlags(own: Flags, extra: readonly { name: string; value: string }[] = []): string[] {
  const overridden = new Set(extra.map(({ name }) => name));
  const ours = Object.entries(own).flatMap(([name, value]) => {
    if (typeof value === 'string') return overridden.has(name) ? [] : `--${name}=${literal(value)}`;
    if ('variable' in value) return overridden.has(name) ? [] : `--${name}=$(${value.variable})`;
    if ('each' in value) return overridden.has(name) ? [] : value.each.map((one) => `--${name}=${literal(one)}`);
    return `--${name}=${literal(value.join(','))}`;
  });
  return [...ours, ...extra.map(({ name, value }) => `--${name}=${literal(value)}`)];
}
