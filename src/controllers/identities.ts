import { CLUSTER_API_USER, FRONT_PROXY_USER, MANAGER_USER, SYNCER_USER } from '../api/names.js';
import type { Profile } from '../pki/certificate.js';

// Who each client is to the tenant. They are distinct so that its audit log can tell them apart.

export const CERTIFICATE_SECONDS = 365 * 24 * 3600;
export const AUTHORITY_SECONDS = 10 * CERTIFICATE_SECONDS;

const client = (commonName: string, ...organizations: string[]): Profile => ({
  commonName,
  organizations,
  usages: ['client'],
});

export const MANAGER_PROFILE = client(MANAGER_USER, 'system:masters');
export const CLUSTER_API_PROFILE = client(CLUSTER_API_USER, 'system:masters');
export const ADMIN_PROFILE = client('kubernetes-admin', 'system:masters');
export const SYNCER_PROFILE = client(SYNCER_USER, 'system:masters');
export const GATEWAY_CLIENT_PROFILE = client('kube-apiserver-kubelet-client');
export const FRONT_PROXY_PROFILE = client(FRONT_PROXY_USER);
export const ETCD_CLIENT_PROFILE = client('kube-apiserver-etcd-client');
export const ETCD_MANAGER_PROFILE = client(MANAGER_USER);

export const nodeProfile = (node: string): Profile => client(`system:node:${node}`, 'system:nodes');
