import { componentLabels } from '../../../api/labels.js';
import { ETCD_PORT, ETCD_VOLUME, etcdClientName, etcdName, secretName, serviceHost } from '../../../api/names.js';
import { DEFAULT_ETCD_QUOTA, DEFAULT_ETCD_SIZE } from '../../../api/nested-control-plane.js';
import { DATA, FOLDERS } from '../../../backup/task.js';
import { parseQuantity } from '../../../kube/quantity.js';
import type { Service, StatefulSet } from '../../../kube/resources.js';
import type { Authorities } from '../authorities.js';
import type { Blueprint } from '../blueprint.js';
import { buildPod, credentialFile } from '../pod.js';
import type { PlannedWorkload } from '../rollout.js';

const PEER_PORT = 2380;
const HEALTH_PORT = 2381;

/**
 * The manager makes every real claim. One that the StatefulSet makes in place of a lost claim gets this class,
 * which does not exist, so etcd waits instead of starting empty.
 */
export const NEVER_BOUND_CLASS = 'capn-claim-was-lost';

export const isEphemeral = ({ spec }: Blueprint): boolean => spec.etcd?.storage?.type === 'Ephemeral';

export const quotaBytes = ({ spec }: Blueprint): number =>
  Math.ceil(parseQuantity(spec.etcd?.quota ?? DEFAULT_ETCD_QUOTA));

/** Stored in etcd's data, so it leaves out the host's DNS domain. */
function memberUrl({ cluster, namespace }: Blueprint, pod: string, port: number): string {
  return `https://${pod}.${serviceHost(etcdName(cluster), namespace)}:${port}`;
}

export const peerUrl = (blueprint: Blueprint, pod: string): string => memberUrl(blueprint, pod, PEER_PORT);

export function etcdClientUrl({ cluster, namespace }: Blueprint): string {
  return `https://${serviceHost(etcdClientName(cluster), namespace)}:${ETCD_PORT}`;
}

/** Clients get a ClusterIP, because a headless name that is asked for too early stays in DNS caches as missing. */
export function etcdServices({ cluster }: Blueprint, isAlone: boolean): Service[] {
  const labels = componentLabels(cluster, 'etcd');
  const client = { name: 'client', port: ETCD_PORT, protocol: 'TCP' };
  const peer = { name: 'peer', port: PEER_PORT, protocol: 'TCP' };
  return [
    {
      metadata: { name: etcdName(cluster), labels },
      spec: { clusterIP: 'None', publishNotReadyAddresses: true, selector: labels, ports: [client, peer] },
    },
    // With no other member to go to, a client gains nothing by waiting for a probe.
    {
      metadata: { name: etcdClientName(cluster), labels },
      spec: { selector: labels, ports: [client], publishNotReadyAddresses: isAlone },
    },
  ];
}

export function etcdWorkload(
  blueprint: Blueprint,
  authorities: Authorities,
  pods: number,
): PlannedWorkload<StatefulSet> {
  const { cluster, spec } = blueprint;
  const name = etcdName(cluster);
  const labels = componentLabels(cluster, 'etcd');
  const fromSettings = (key: string): object => ({ secretKeyRef: { name: secretName(cluster, 'etcd-members'), key } });
  const { template, inputs } = buildPod(blueprint, {
    component: 'etcd',
    settings: spec.etcd,
    program: 'etcd',
    flags: {
      // A folder of its own: etcd wants it private, and the volume's root belongs to fsGroup.
      'data-dir': `${FOLDERS.data}/${DATA.live}`,
      'quota-backend-bytes': String(quotaBytes(blueprint)),
      'listen-client-urls': `https://0.0.0.0:${ETCD_PORT}`,
      'listen-peer-urls': `https://0.0.0.0:${PEER_PORT}`,
      'listen-metrics-urls': `http://0.0.0.0:${HEALTH_PORT}`,
      'client-cert-auth': 'true',
      'cert-file': credentialFile('tls.crt'),
      'key-file': credentialFile('tls.key'),
      'trusted-ca-file': credentialFile('ca.crt'),
      'peer-client-cert-auth': 'true',
      'peer-cert-file': credentialFile('tls.crt'),
      'peer-key-file': credentialFile('tls.key'),
      'peer-trusted-ca-file': credentialFile('ca.crt'),
      // A peer is known by its name in the certificate. Its address would need reverse DNS, which lags a new pod.
      'peer-cert-allowed-cn': 'etcd',
      'peer-skip-client-san-verification': 'true',
    },
    // One template serves every member, and stays the same as members come and go.
    env: [
      { name: 'ETCD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
      { name: 'ETCD_INITIAL_ADVERTISE_PEER_URLS', value: peerUrl(blueprint, '$(ETCD_NAME)') },
      { name: 'ETCD_ADVERTISE_CLIENT_URLS', value: memberUrl(blueprint, '$(ETCD_NAME)', ETCD_PORT) },
      { name: 'ETCD_INITIAL_CLUSTER', valueFrom: fromSettings('initial-cluster') },
      { name: 'ETCD_INITIAL_CLUSTER_STATE', valueFrom: fromSettings('initial-cluster-state') },
    ],
    inputs: { quota: spec.etcd?.quota },
    requests: { cpu: '25m', memory: '64Mi' },
    ports: { client: ETCD_PORT, peer: PEER_PORT, health: HEALTH_PORT },
    probes: { port: 'health', https: false, live: '/livez', ready: '/readyz' },
    secrets: [{ name: secretName(cluster, 'etcd-certs') }],
    readAtStart: [authorities.etcd.cert],
    mounts: [{ name: ETCD_VOLUME, mountPath: FOLDERS.data }],
    volumes: isEphemeral(blueprint) ? [{ name: ETCD_VOLUME, emptyDir: {} }] : [],
  });
  const neverBound = {
    metadata: { name: ETCD_VOLUME },
    spec: {
      accessModes: ['ReadWriteOnce'],
      storageClassName: NEVER_BOUND_CLASS,
      resources: { requests: { storage: DEFAULT_ETCD_SIZE } },
    },
  };
  return {
    inputs,
    object: {
      metadata: { name, labels },
      spec: {
        replicas: pods,
        serviceName: name,
        // With ordered pods, one that never became ready would not be replaced when its spec is corrected.
        podManagementPolicy: 'Parallel',
        selector: { matchLabels: labels },
        template,
        volumeClaimTemplates: isEphemeral(blueprint) ? undefined : [neverBound],
      },
    },
  };
}
