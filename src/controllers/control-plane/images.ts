import type { Component } from '../../api/labels.js';
import type { NestedControlPlaneSpec } from '../../api/nested-control-plane.js';
import { imageTag } from '../../api/version.js';

// One etcd for every Kubernetes version, so that a Kubernetes upgrade never also migrates the data.
const ETCD_TAG = '3.6.5-0';

export function defaultImage(component: Component, { version, imageRegistry }: NestedControlPlaneSpec): string {
  const registry = imageRegistry?.replace(/\/$/, '') ?? 'registry.k8s.io';
  return component === 'etcd' ? `${registry}/etcd:${ETCD_TAG}` : `${registry}/kube-${component}:${imageTag(version)}`;
}
