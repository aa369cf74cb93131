import { X509Certificate } from 'node:crypto';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { SERVICE_NAME_LABEL } from '../../../src/api/labels.js';
import { tenantId } from '../../../src/api/names.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { isPickedPort } from '../../../src/controllers/control-plane/exposure/load-balancer.js';
import { secretText } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { capn } from '../../support/capn.js';
import { eventually } from '../../support/eventually.js';
import { host, read } from '../../support/host.js';
import { recognizeNodeErrors } from '../../support/in-process/backup-pod.js';
import { hostNode } from '../../support/in-process/host.js';
import { useProvider } from '../../support/in-process/provider.js';
import { applyCluster, type Tenant, untilAvailable, untilUsable } from '../../support/in-process/tenant.js';
import { kubectl } from '../../support/shell.js';
import { putToSleep } from '../../support/sleep.js';
import { asList, podsOf } from '../../support/tenant.js';
import { claimSpec, podSpec, serviceSpec } from '../../support/workloads/manifests.js';

// One tenant with no setting for its host, which has OpenShift's admission rules and a Node of k3s.

const provider = useProvider();
const cluster = { namespace: 'team', name: 'demo' };
const named = (name: string) => ({ namespace: cluster.namespace, name });
const workloadNamespace = tenantId(cluster.namespace, cluster.name);
const [CONTROL_PLANE_IDS, WORKLOAD_IDS] = [1000660000, 1000670000];
const RANGE = 'openshift.io/sa.scc.uid-range';
let tenant: Tenant;

function policy(group: string, resource: string, expression: string, message: string): object[] {
  const header = (kind: string) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind,
    metadata: { name: resource },
  });
  const rule = { apiGroups: [group], apiVersions: ['v1'], resources: [resource], operations: ['CREATE', 'UPDATE'] };
  const first = `int(namespaceObject.metadata.annotations['${RANGE}'].split('/')[0])`;
  const applies = `has(namespaceObject.metadata.annotations) && '${RANGE}' in namespaceObject.metadata.annotations`;
  const spec = {
    matchConstraints: { resourceRules: [rule] },
    variables: [{ name: 'first', expression: first }],
    validations: [{ expression: `!(${applies}) || (${expression})`, message }],
  };
  return [
    { ...header('ValidatingAdmissionPolicy'), spec },
    { ...header('ValidatingAdmissionPolicyBinding'), spec: { policyName: resource, validationActions: ['Deny'] } },
  ];
}

const inRange = (of: string) =>
  `[${of}.?securityContext.?runAsUser.orValue(variables.first)].all(id, id >= variables.first && id < variables.first + 10000)`;
const OPENSHIFT = [
  // What the SecurityContextConstraints restricted-v2 ask of IDs.
  ...policy(
    '',
    'pods',
    `${inRange('object.spec')} && object.spec.containers.all(one, ${inRange('one')}) && object.spec.?securityContext.?fsGroup.orValue(variables.first) == variables.first`,
    'outside the range of the namespace',
  ),
  // The admission plugin RestrictedEndpointsAdmission asks this of a slice with the address of a pod.
  ...policy(
    'discovery.k8s.io',
    'endpointslices',
    "authorizer.group('discovery.k8s.io').resource('endpointslices').subresource('restricted').namespace(request.namespace).check('create').allowed()",
    'endpoint address is not allowed',
  ),
];
const withRange = (first: number) => ({ annotations: { [RANGE]: `${first}/10000` } });

beforeAll(async () => {
  recognizeNodeErrors();
  await kubectl(['create', '-f', '-'], { input: asList(OPENSHIFT) });
  await host.create(core.NODES, { ...hostNode(3), spec: { providerID: 'k3s://node-3', unschedulable: true } });
  await host.create(core.NAMESPACES, { metadata: { name: cluster.namespace, ...withRange(CONTROL_PLANE_IDS) } });
  const fixed = { metadata: named('fixed'), spec: podSpec({ securityContext: { runAsUser: 65532 } }) };
  await eventually(() => expect(host.create(core.PODS, fixed, { dryRun: true })).rejects.toThrow(/outside the range/));

  await applyCluster(provider.host, { ...cluster, controlPlane: { exposure: { type: 'LoadBalancer' } } });
  // OpenShift also does this only once the namespace exists.
  await eventually(() =>
    host.patch(core.NAMESPACES, { name: workloadNamespace }, { metadata: withRange(WORKLOAD_IDS) }),
  );
  await untilAvailable(provider.host, cluster);
  tenant = await provider.connectTenant(cluster);
  await untilUsable(tenant);
});

const slicesOf = (namespace: string) => host.list(core.ENDPOINT_SLICES, { namespace });
const balancer = () => read(core.SERVICES, named('demo-apiserver-lb'));

test('a host that gives the provider no node port still hands new settings to the syncer', async () => {
  await kubectl(['create', 'quota', 'no-ports', '-n', 'capn-system', '--hard=services.nodeports=0']);
  await tenant.kubectl([
    'create',
    'clusterrolebinding',
    'scraper',
    '--clusterrole=cluster-admin',
    '--serviceaccount=default:default',
  ]);
  await eventually(async () => {
    const events = await host.list(core.EVENTS, { fieldSelector: 'reason=KubeletPortsUnavailable' });
    expect(events.map(({ message }) => message)).toContainEqual(expect.stringContaining('exceeded quota: no-ports'));
  }, 90);
  const mirrorClasses = (value: boolean) =>
    host.patch(NESTED_CLUSTERS, cluster, { spec: { storage: { mirrorClasses: value } } });
  await mirrorClasses(false);
  await eventually(async () => expect(await tenant.client.list(core.STORAGE_CLASSES)).toEqual([]));
  await mirrorClasses(true);
  await eventually(async () => expect(await tenant.client.list(core.STORAGE_CLASSES)).not.toEqual([]));
  await tenant.kubectl(['delete', 'clusterrolebinding', 'scraper']);
});

describe("with OpenShift's rules", () => {
  test("the control plane and CoreDNS run under their namespaces' IDs", async () => {
    const ids = { runAsUser: CONTROL_PLANE_IDS, fsGroup: CONTROL_PLANE_IDS };
    expect(await podsOf(cluster)).toMatchObject(Array(3).fill({ spec: { securityContext: ids } }));
    await eventually(async () =>
      expect(await host.list(core.PODS, { namespace: workloadNamespace })).toMatchObject([
        { spec: { securityContext: { runAsUser: WORKLOAD_IDS } } },
      ]),
    );
  });

  test('a Service with no selector gets its endpoints', async () => {
    const metadata = { namespace: 'default', name: 'web' };
    await tenant.client.create(core.PODS, { metadata, spec: podSpec() });
    await tenant.kubectl(['wait', 'pod/web', '--for=condition=Ready', '--timeout=2m']);
    const addresses = [(await read(core.PODS, metadata, tenant.client)).status?.podIP ?? ''];
    await tenant.client.create(core.SERVICES, { metadata, spec: serviceSpec(undefined) });
    await tenant.client.create(core.ENDPOINT_SLICES, {
      metadata: { ...metadata, labels: { [SERVICE_NAME_LABEL]: 'web' } },
      addressType: 'IPv4',
      endpoints: [{ addresses }],
      ports: [{ name: 'http', port: 8080 }],
    });
    await eventually(async () =>
      expect(await slicesOf(workloadNamespace)).toMatchObject([{ endpoints: [{ addresses }] }]),
    );
  });

  test('a backup and a restore run', async () => {
    const here = (...args: string[]) => capn(['-n', cluster.namespace, ...args, '--timeout=2m']);
    // A restore mounts this claim beside etcd's, and the default class picks a node at random.
    const [etcd] = await podsOf(cluster, 'etcd');
    await host.create(core.STORAGE_CLASSES, {
      metadata: { name: 'beside-etcd' },
      provisioner: 'lab.local/volumes',
      allowedTopologies: [
        { matchLabelExpressions: [{ key: 'kubernetes.io/hostname', values: [etcd?.spec?.nodeName ?? ''] }] },
      ],
    });
    await host.create(core.CLAIMS, {
      metadata: named('backups'),
      spec: claimSpec({ storageClassName: 'beside-etcd' }),
    });
    await host.create(core.SECRETS, { metadata: named('words'), data: { passphrase: btoa('words') } });
    await here('backup', 'demo', '--name=first', '--claim=backups', '--passphrase-secret=words');
    await here('restore', 'demo', '--backup=first', '--yes');
    await untilAvailable(provider.host, cluster);
  });
});

describe('on k3s', () => {
  test("the API's load balancer has one free port, which its address and its certificate follow", async () => {
    const { spec, metadata } = await balancer();
    const ports = spec?.ports?.map(({ port }) => port) ?? [];
    expect([spec?.type, ports.map(isPickedPort)]).toEqual(['LoadBalancer', [true]]);
    expect((await read(core.SERVICES, named('demo-apiserver'))).spec?.type).toBe('ClusterIP');

    const ingress = [{ ip: '10.99.0.11' }, { ip: '10.99.0.12' }];
    await host.patch(core.SERVICES, metadata, { status: { loadBalancer: { ingress } } }, { subresource: 'status' });
    await eventually(async () => {
      const { status } = await read(NESTED_CONTROL_PLANES, cluster);
      expect(status?.externalEndpoint).toEqual({ host: '10.99.0.11', port: ports[0] });
      const certificate = secretText(await read(core.SECRETS, named('demo-apiserver-certs')), 'tls.crt');
      expect(new X509Certificate(certificate).checkIP('10.99.0.12')).toBe('10.99.0.12');
    });
  });

  test('both Services lead to the activator during a sleep, and only then', async () => {
    await putToSleep(cluster);
    const routed = (await slicesOf(cluster.namespace)).map(({ metadata }) => metadata.labels?.[SERVICE_NAME_LABEL]);
    expect(routed).toEqual(['demo-apiserver', 'demo-apiserver-lb']);
    await capn(['wake', 'demo', '-n', cluster.namespace]);
    await eventually(async () => expect(await slicesOf(cluster.namespace)).toEqual([]));
  });
});
