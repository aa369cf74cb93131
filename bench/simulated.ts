import { parseAllDocuments } from 'yaml';
import { CLUSTERS } from '../src/api/cluster-api.js';
import { ConditionType, Progress } from '../src/api/conditions.js';
import { ACTIVATOR_LABEL, ACTIVATOR_TLS_KEYS } from '../src/protocol/activator.js';
import { handoverNamespace, secretName, tenantId } from '../src/api/names.js';
import { NESTED_CLUSTERS } from '../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES, type NestedControlPlane } from '../src/api/nested-control-plane.js';
import { inputsOf } from '../src/controllers/control-plane/sleep/plan.js';
import type { Client } from '../src/kube/client.js';
import { isConditionTrue, findCondition } from '../src/kube/conditions.js';
import type { KubeObject, ObjectName, Resource } from '../src/kube/objects.js';
import { DEPLOYMENTS, SECRETS, type Secret } from '../src/kube/resources.js';
import { apply, inNamespace, inParallel, numbered, until } from './lab.js';
import { putToSleep } from './sleep.js';
import { running, tenantManifests } from './tenant.js';
import { PROVIDER_NAMESPACE } from './usage.js';

const ORIGINAL = 'original';
const AT_ONCE = 10;

/** A tenant that really ran and fell asleep, with the parts that only such a one has. */
interface Original {
  readonly namespace: string;
  readonly uid: string;
  readonly manifests: KubeObject[];
  readonly parts: [Resource, KubeObject][];
  readonly recording: Record<string, string>;
}

function activatorOf(host: Client, { namespace = '', name }: ObjectName): Promise<Secret> {
  const query = {
    namespace: handoverNamespace(PROVIDER_NAMESPACE),
    labelSelector: `${ACTIVATOR_LABEL}=${tenantId(namespace, name)}`,
  };
  return until(`the activator of ${name}`, async () => (await host.list(SECRETS, query))[0], 1000);
}

async function makeOriginal(host: Client, namespace: string): Promise<Original> {
  const own = { namespace, name: ORIGINAL };
  const text = tenantManifests(namespace, ORIGINAL);
  apply(namespace, text);
  (await running(host, namespace, ORIGINAL)).api.close();
  await putToSleep(host, own);
  const keys = await until('its keys', () =>
    host.get(SECRETS, { namespace, name: secretName(ORIGINAL, 'encryption') }),
  );
  const deployments = await host.list(DEPLOYMENTS, { namespace });
  const activator = Object.entries((await activatorOf(host, own)).data ?? {});
  return {
    namespace,
    uid: (await host.get(NESTED_CONTROL_PLANES, own))?.metadata.uid ?? '',
    manifests: parseAllDocuments(text).map((document) => document.toJS() as KubeObject),
    parts: [[SECRETS, keys], ...deployments.map((one): [Resource, KubeObject] => [DEPLOYMENTS, one])],
    recording: Object.fromEntries(activator.filter(([key]) => !ACTIVATOR_TLS_KEYS.some((one) => one === key))),
  };
}

function copyOf(object: KubeObject, original: Original, name: string, uid = ''): KubeObject {
  const metadata = { ...object.metadata, uid: undefined, resourceVersion: undefined, managedFields: undefined };
  const text = JSON.stringify({ ...object, metadata });
  return JSON.parse(text.replaceAll(ORIGINAL, name).replaceAll(original.uid, uid)) as KubeObject;
}

async function createObjects(host: Client, original: Original, name: string): Promise<void> {
  for (const manifest of original.manifests) {
    const { apiVersion = '', kind = '' } = manifest;
    const object: KubeObject & { spec?: object } = copyOf(manifest, original, name);
    if (kind === NESTED_CONTROL_PLANES.kind)
      object.spec = { ...object.spec, placement: { nodeSelector: { 'example.com/bench': 'nowhere' } } };
    await host.create({ ...CLUSTERS, apiVersion, kind, plural: `${kind.toLowerCase()}s` } as Resource, object);
  }
}

async function declareAsleep(host: Client, own: ObjectName): Promise<NestedControlPlane> {
  const asleep = async (): Promise<NestedControlPlane | false> => {
    const live = await host.get(NESTED_CONTROL_PLANES, own);
    if (!live) return false;
    // Until it is provisioned, the manager has a webhook to put in the tenant, and that request would wake it.
    if (!(await host.get(NESTED_CLUSTERS, own))?.status?.initialization?.provisioned) {
      const status = { initialization: { provisioned: true } };
      await host.patch(NESTED_CLUSTERS, own, { status }, { subresource: 'status' });
      return false;
    }
    // A status that the manager writes at the same moment replaces this one.
    if (isConditionTrue(live, ConditionType.CertificatesReady) && !live.status?.sleep) {
      const sleep = { state: 'Asleep', since: new Date().toISOString(), inputs: inputsOf(live) };
      const status = { initialization: { controlPlaneInitialized: true }, sleep };
      await host.patch(NESTED_CONTROL_PLANES, own, { status }, { subresource: 'status' });
    }
    return isConditionTrue(live, ConditionType.Asleep) && live;
  };
  return until(`${own.name} to be asleep`, asleep, 1000);
}

async function simulate(host: Client, original: Original, name: string): Promise<void> {
  const own = { namespace: original.namespace, name };
  await createObjects(host, original, name);
  const { metadata } = await declareAsleep(host, own);
  await host.patch(SECRETS, (await activatorOf(host, own)).metadata, { data: original.recording });
  for (const [resource, part] of original.parts)
    await host.create(resource, copyOf(part, original, name, metadata.uid));
  const isKnown = async (): Promise<boolean> =>
    findCondition(await host.get(NESTED_CLUSTERS, own), ConditionType.Ready)?.reason === Progress.Asleep;
  await until(`the NestedCluster ${name} to be asleep`, isKnown, 1000);
}

async function remove(host: Client, metadata: ObjectName): Promise<void> {
  await host.delete(CLUSTERS, { metadata });
  await until(`Cluster ${metadata.name} to go`, async () => !(await host.get(CLUSTERS, metadata)), 2000);
}

/**
 * So many sleeping Clusters, for as long as they are used. Starting each only to stop it would take hours. So all but
 * one are given pods that no node takes, and then the status, the Deployments, the keys and the recording of that one.
 */
export function withSleepingClusters<T>(host: Client, count: number, use: () => Promise<T>): Promise<T> {
  return inNamespace(host, async (namespace) => {
    const original = await makeOriginal(host, namespace);
    const names = numbered('copy', count - 1);
    await inParallel(names, AT_ONCE, (name) => simulate(host, original, name));
    const result = await use();
    // The namespace's deletion alone would have them all wait for one another.
    await inParallel(names, 4 * AT_ONCE, (name) => remove(host, { namespace, name }));
    return result;
  });
}
