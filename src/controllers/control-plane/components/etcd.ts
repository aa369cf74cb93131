import { DEFAULT_GC_PERCENT } from '../../../api/component.js';
import { ConditionType } from '../../../api/conditions.js';
import { componentLabels } from '../../../api/labels.js';
import * as names from '../../../api/names.js';
import { DEFAULT_ETCD_SIZE } from '../../../api/nested-control-plane.js';
import { DATA, FOLDERS } from '../../../backup/task.js';
import type { StatefulSet } from '../../../kube/resources.js';
import type { DesiredState } from '../desired-state.js';
import { isEphemeral, memberUrl, PEER_PORT, peerUrl, quotaBytes } from '../etcd/settings.js';
import { defaultImage } from './images.js';
import type { Authorities } from '../pki/authorities.js';
import { buildPod, credentialFile } from './pod.js';
import type { ComponentDefinition } from './definition.js';
import type { PlannedWorkload } from './rollout.js';

const HEALTH_PORT = 2381;

/**
 * The manager makes every real claim. One that the StatefulSet makes in place of a lost claim gets this class,
 * which does not exist, so etcd waits instead of starting empty.
 */
export const NEVER_BOUND_CLASS = 'capn-claim-was-lost';

export const ETCD: ComponentDefinition = {
  name: 'etcd',
  program: 'etcd',
  condition: ConditionType.EtcdReady,
  field: 'etcd',
  isStatefulSet: true,
  image: (spec) => defaultImage('etcd', spec),
  credentials: ({ desired: { cluster, namespace, hostDomain }, authorities: { etcd }, certificate }) => {
    const members = names.serviceNameForms(`*.${names.etcdName(cluster)}`, namespace, hostDomain);
    const clients = names.serviceNameForms(names.etcdClientName(cluster), namespace, hostDomain);
    const altNames = [...members, ...clients, ...names.LOOPBACK_NAMES];
    return {
      'ca.crt': etcd.cert,
      ...certificate('tls', etcd, { commonName: 'etcd', usages: ['server', 'client'], altNames }),
    };
  },
};

export function etcdWorkload(
  desired: DesiredState,
  authorities: Authorities,
  pods: number,
): PlannedWorkload<StatefulSet> {
  const { cluster, spec } = desired;
  const name = names.etcdName(cluster);
  const labels = componentLabels(cluster, 'etcd');
  const fromSettings = (key: string): object => ({
    secretKeyRef: { name: names.secretName(cluster, 'etcd-members'), key },
  });
  const { template, inputs } = buildPod(desired, ETCD, {
    flags: {
      // A folder of its own: etcd wants it private, and the volume's root belongs to fsGroup.
      'data-dir': `${FOLDERS.data}/${DATA.live}`,
      'quota-backend-bytes': String(quotaBytes(desired)),
      'listen-client-urls': `https://0.0.0.0:${names.ETCD_PORT}`,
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
      { name: 'ETCD_INITIAL_ADVERTISE_PEER_URLS', value: peerUrl(desired, '$(ETCD_NAME)') },
      { name: 'ETCD_ADVERTISE_CLIENT_URLS', value: memberUrl(desired, '$(ETCD_NAME)', names.ETCD_PORT) },
      { name: 'ETCD_INITIAL_CLUSTER', valueFrom: fromSettings('initial-cluster') },
      { name: 'ETCD_INITIAL_CLUSTER_STATE', valueFrom: fromSettings('initial-cluster-state') },
    ],
    inputs: { quota: spec.etcd?.quota },
    requests: { cpu: '25m', memory: '64Mi' },
    ports: { client: names.ETCD_PORT, peer: PEER_PORT, health: HEALTH_PORT },
    probes: { port: 'health', https: false, live: '/livez', ready: '/readyz' },
    defaultGcPercent: DEFAULT_GC_PERCENT.etcd,
    readAtStart: [authorities.etcd.cert],
    mounts: [{ name: names.ETCD_VOLUME, mountPath: FOLDERS.data }],
    volumes: isEphemeral(desired) ? [{ name: names.ETCD_VOLUME, emptyDir: {} }] : [],
  });
  const neverBound = {
    metadata: { name: names.ETCD_VOLUME },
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
        volumeClaimTemplates: isEphemeral(desired) ? undefined : [neverBound],
      },
    },
  };
}
