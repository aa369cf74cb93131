import { apiServerUrl, type COMPONENT_USER_PREFIX } from '../../../api/names.js';
import type { NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import type { Deployment } from '../../../kube/resources.js';
import type { Profile } from '../../../pki/certificate.js';
import type { DesiredState } from '../desired-state.js';
import { buildDeployment, type PodPlan } from './pod.js';
import { mountedKubeconfig } from './config-files.js';
import type { ComponentDefinition, CredentialInputs, PodInputs } from './definition.js';
import type { PlannedWorkload } from './rollout.js';

/** What the author of a component that is a client of the tenant's API has to say about it. */
interface ApiClientOptions extends Omit<ComponentDefinition, 'credentials' | 'isStatefulSet'> {
  /** Who it is to the tenant. The requests of any other user would keep the tenant from sleeping. */
  readonly user: `system:kube-${'controller-manager' | 'scheduler'}` | `${typeof COMPONENT_USER_PREFIX}${string}`;
  readonly groups?: readonly string[];
  /** Files for its Secret, besides `kubeconfig`, `ca.crt`, `client.crt` and `client.key`. */
  readonly files?: (inputs: CredentialInputs) => Record<string, string>;
  /** Makes it optional. While the answer is undefined, it is neither started nor removed. */
  readonly isWanted?: (desired: DesiredState) => boolean | undefined;
  readonly replicas: (spec: NestedControlPlaneSpec) => number;
  /** Whether a drain has to take its pods one at a time. */
  readonly hasBudget: boolean;
  /** Whether it elects a leader with a Lease in kube-system, named after its program. */
  readonly hasLease: boolean;
  readonly pod: (desired: DesiredState, inputs: PodInputs) => PodPlan;
}

export type ApiClient = ApiClientOptions & ComponentDefinition;

export const isOptional = (component: ComponentDefinition): boolean => 'isWanted' in component;

/** For a component of which only one pod works at a time, one standby is enough. */
export const withStandby = ({ replicas = 1 }: NestedControlPlaneSpec): number => Math.min(replicas, 2);

/** Defines a component that runs as a Deployment, and gets a kubeconfig for the tenant. */
export function apiClient(options: ApiClientOptions): ApiClient {
  const profile: Profile = { commonName: options.user, organizations: options.groups ?? [], usages: ['client'] };
  return {
    ...options,
    credentials: (inputs) => {
      const { desired, authorities, certificate } = inputs;
      return {
        'ca.crt': authorities.ca.cert,
        kubeconfig: mountedKubeconfig(apiServerUrl(desired.cluster, desired.namespace)),
        ...certificate('client', authorities.ca, profile),
        ...options.files?.(inputs),
      };
    },
  };
}

/** Its pods restart for a new Kubernetes version, a new cluster CA, and an etcd that has started empty. */
export function apiClientWorkload(
  client: ApiClient,
  desired: DesiredState,
  inputs: PodInputs,
): PlannedWorkload<Deployment> {
  const plan = client.pod(desired, inputs);
  return buildDeployment(desired, client, client.replicas(desired.spec), {
    ...plan,
    readAtStart: [inputs.authorities.ca.cert, ...(plan.readAtStart ?? []), inputs.dataGeneration],
    inputs: { version: desired.spec.version, ...plan.inputs },
  });
}
