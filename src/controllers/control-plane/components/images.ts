import type { Component } from '../../../api/labels.js';
import type { NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import { imageTag } from '../../../api/version.js';

// One etcd for every Kubernetes version, so that a Kubernetes upgrade never also migrates the data.
const ETCD_TAG = '3.6.17-0';
const COREDNS_TAG = 'v1.12.1';

export const registryOf = ({ imageRegistry }: Pick<NestedControlPlaneSpec, 'imageRegistry'>): string =>
  imageRegistry?.replace(/\/$/, '') ?? 'registry.k8s.io';

/** As with kubeadm, a mirror holds it without the folder that it has upstream. */
export function defaultDnsImage(spec: NestedControlPlaneSpec): string {
  const registry = registryOf(spec);
  return `${registry}${registry === 'registry.k8s.io' ? '/coredns' : ''}/coredns:${COREDNS_TAG}`;
}

// Before 1.75, rclone's server for restic lets a path with `..` lead out of the repository.
const ENGINE_TAGS = { restic: '0.18.1', rclone: '1.76.1' } as const;

/** The programs that copy the files of volumes. Kubernetes' registry does not have them. */
export function engineImage(
  program: keyof typeof ENGINE_TAGS,
  spec: Pick<NestedControlPlaneSpec, 'imageRegistry'>,
): string {
  const registry = registryOf(spec);
  return `${registry === 'registry.k8s.io' ? `docker.io/${program}` : registry}/${program}:${ENGINE_TAGS[program]}`;
}

/** For the components that Kubernetes itself publishes. */
export function defaultImage(component: Component, spec: NestedControlPlaneSpec): string {
  const registry = registryOf(spec);
  return component === 'etcd'
    ? `${registry}/etcd:${ETCD_TAG}`
    : `${registry}/kube-${component}:${imageTag(spec.version)}`;
}
