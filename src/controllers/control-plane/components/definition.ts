import type { ComponentSpec } from '../../../api/component.js';
import type { Component } from '../../../api/labels.js';
import { deploymentName, secretName, statefulSetName } from '../../../api/names.js';
import type { NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import type { KeyPair, Profile } from '../../../pki/certificate.js';
import type { DesiredState } from '../desired-state.js';
import type { Authorities } from '../pki/authorities.js';

type Spec = NestedControlPlaneSpec;

/** The fields of the spec that hold one component's image, resources, flags and volumes. */
export type SettingsField = {
  [Key in keyof Spec]-?: 'extraArgs' extends keyof NonNullable<Spec[Key]> ? Key : never;
}[keyof Spec];

/** What a component's Secret of certificates is made from. */
export interface CredentialInputs {
  readonly desired: DesiredState;
  readonly authorities: Authorities;
  /** Every name and address of the API server. */
  readonly apiServerNames: readonly string[];
  /** The files `<stem>.crt` and `<stem>.key`. They are issued again only when they are due or wrong. */
  readonly certificate: (stem: string, authority: KeyPair, profile: Profile) => Record<string, string>;
}

/** What the pods above etcd are built from, besides the desired state. */
export interface PodInputs {
  readonly authorities: Authorities;
  readonly serviceRanges: readonly string[];
  /** Changes when etcd starts again with no data. Caches of the old data must then go. */
  readonly dataGeneration: string;
  /** The key in the encryption Secret that holds the present configuration. */
  readonly keyringFile: string;
}

/** One program of a control plane. */
export interface ComponentDefinition {
  /** The value of its label, and the end of the names of its workload and its Secret. It can never change. */
  readonly name: Component;
  /** The command, and the name of the container. */
  readonly program: string;
  /** The NestedControlPlane's condition that says whether it is ready. */
  readonly condition: string;
  /** Left out if users cannot configure it. */
  readonly field?: SettingsField;
  /** Default: it runs as a Deployment. */
  readonly isStatefulSet?: boolean;
  readonly image: (spec: Spec) => string;
  /** The files of its Secret, which is mounted in its pods. */
  readonly credentials: (inputs: CredentialInputs) => Record<string, string>;
}

export function settingsOf({ field }: ComponentDefinition, spec: Spec): ComponentSpec | undefined {
  return field && spec[field];
}

export const workloadName = (cluster: string, { name, isStatefulSet }: ComponentDefinition): string =>
  (isStatefulSet ? statefulSetName : deploymentName)(cluster, name);

export const certificatesName = (cluster: string, { name }: ComponentDefinition): string =>
  secretName(cluster, `${name}-certs`);
