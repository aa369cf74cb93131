import { componentLabels } from '../../api/labels.js';
import { ETCD_VOLUME, etcdClientName, etcdName, secretName, serviceHost } from '../../api/names.js';
import { DEFAULT_ETCD_SIZE } from '../../api/nested-control-plane.js';
import type { Service, StatefulSet } from '../../kube/resources.js';
import type { Authorities } from './authorities.js';
import type { Blueprint } from './blueprint.js';
import { buildPod, credentialFile } from './pod.js';
import type { PlannedWorkload } from './rollout.js';

const CLIENT_PORT = 2379;
const PEER_PORT = 2380;
const HEALTH_PORT = 2381;
const DATA_MOUNT = '/var/lib/etcd';

/**
 * The manager makes every real claim. One that the StatefulSet makes in place of a lost claim gets this class,
 * which does not exist, so etcd waits instead of starting empty.
 */
export const NEVER_BOUND_CLASS = 'capn-claim-was-lost';

export const isEphemeral = ({ spec }: Blueprint): boolean => spec.etcd?.storage?.type === 'Ephemeral';

export function etcdClientUrl({ cluster, namespace }: Blueprint): string {
  return `https://${serviceHost(etcdClientName(cluster), namespace)}:${CLIENT_PORT}`;
}

/** Clients get a ClusterIP, because a headless name that is asked for too early stays in DNS caches as missing. */
export function etcdServices({ cluster }: Blueprint): Service[] {
  const labels = componentLabels(cluster, 'etcd');
  const client = { name: 'client', port: CLIENT_PORT, protocol: 'TCP' };
  const peer = { name: 'peer', port: PEER_PORT, protocol: 'TCP' };
  return [
    {
      metadata: { name: etcdName(cluster), labels },
      spec: { clusterIP: 'None', publishNotReadyAddresses: true, selector: labels, ports: [client, peer] },
    },
    { metadata: { name: etcdClientName(cluster), labels }, spec: { selector: labels, ports: [client] } },
  ];
}

export function etcdWorkload(blueprint: Blueprint, authorities: Authorities): PlannedWorkload<StatefulSet> {
  const { cluster, namespace, spec } = blueprint;
  const name = etcdName(cluster);
  const labels = componentLabels(cluster, 'etcd');
  const member = `${name}-0`;
  // Stored in etcd's data, so it leaves out the host's DNS domain.
  const memberUrl = `https://${member}.${serviceHost(name, namespace)}`;
  const { template, inputs } = buildPod(blueprint, {
    component: 'etcd',
    settings: spec.etcd,
    program: 'etcd',
    flags: {
      name: member,
      // A folder of its own: etcd wants it private, and the volume's root belongs to fsGroup.
      'data-dir': `${DATA_MOUNT}/data`,
      'initial-cluster': `${member}=${memberUrl}:${PEER_PORT}`,
      'initial-advertise-peer-urls': `${memberUrl}:${PEER_PORT}`,
      'advertise-client-urls': `${memberUrl}:${CLIENT_PORT}`,
      'listen-client-urls': `https://0.0.0.0:${CLIENT_PORT}`,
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
    },
    requests: { cpu: '25m', memory: '64Mi' },
    ports: { client: CLIENT_PORT, peer: PEER_PORT, health: HEALTH_PORT },
    probes: { port: 'health', https: false, live: '/livez', ready: '/readyz' },
    secrets: [{ name: secretName(cluster, 'etcd-certs') }],
    readAtStart: [authorities.etcd.cert],
    mounts: [{ name: ETCD_VOLUME, mountPath: DATA_MOUNT }],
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
        replicas: 1,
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
