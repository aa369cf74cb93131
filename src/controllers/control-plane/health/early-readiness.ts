import { API_PORT, apiServerName, serverUrl } from '../../../api/names.js';
import type { Client } from '../../../kube/client.js';
import { aborted, sleep } from '../../../kube/clock.js';
import { isDeleting, type KubeObject, type ObjectName } from '../../../kube/objects.js';
import { type Pod, SERVICES } from '../../../kube/resources.js';
import { isPodReady } from '../../../kube/workloads.js';
import { controlPlaneOf, labelledCluster } from '../../caches.js';
import type { Context } from '../../context.js';
import { passesFilter } from '../../lifecycle.js';
import { API_SERVER } from '../components/api-server.js';
import { cachedWorkload, podsOf } from '../components/workloads.js';
import { type ClusterKey, isStarting } from '../desired-state.js';
import { connectAsClusterApi } from './probe.js';

// A kubelet probes at most once a second, and every later step of a start or a wake waits for that probe. So the manager
// asks a starting API server the same question more often, and has its Service lead to it until the kubelet agrees.

const FIRST_PAUSE_MILLISECONDS = 50;
// The longer a start takes, the less is saved. The pause reaches the kubelet's second after a minute and a half.
const PAUSE_GROWTH = 1.01;
// A busy kubelet is slow to report. One that has not agreed by then has the last word.
const MOST_LEAD_SECONDS = 60;
/** Time for the host's EndpointSlice controller to see the pod as ready too. */
const HANDOVER_MILLISECONDS = 2000;

/** The pod of a lone API server while its first container runs. With any other pod, the Service would lead to both. */
function soleRunningPod(context: Context, key: ClusterKey): Pod | undefined {
  const [pod, ...others] = podsOf(context, key, API_SERVER);
  const container = pod?.status?.containerStatuses?.find(({ name }) => name === API_SERVER.program);
  const isRunning = !!pod?.status?.podIP && !isDeleting(pod) && !!container?.state?.running && !container.restartCount;
  const isAlone = others.length === 0 && cachedWorkload(context, key, API_SERVER)?.spec?.replicas === 1;
  return isRunning && isAlone ? pod : undefined;
}

/** The pod that has just told the manager that it is ready, whatever its kubelet says so far. */
export function earlyReadyPod(context: Context, key: ClusterKey): Pod | undefined {
  const pod = soleRunningPod(context, key);
  return context.earlyReady.has(pod?.metadata.uid ?? '') ? pod : undefined;
}

/** For a control plane whose Service is not being reconciled, as during a pause. */
export async function endEarlyRouting(context: Context, controlPlane: KubeObject): Promise<void> {
  const { services } = context.caches;
  const { namespace = '', name: cluster = '' } = labelledCluster(controlPlane) ?? {};
  const service = services.get({ namespace, name: apiServerName(cluster) });
  if (!service?.spec?.publishNotReadyAddresses || earlyReadyPod(context, { namespace, cluster })) return;
  services.remember(await context.host.patch(SERVICES, service.metadata, { spec: { publishNotReadyAddresses: null } }));
}

function awaitsProbe(context: Context, key: ClusterKey, { metadata }: Pod): boolean {
  const latest = soleRunningPod(context, key);
  return !!latest && latest.metadata.uid === metadata.uid && !isPodReady(latest);
}

const isReady = (client: Client): Promise<boolean> =>
  client.text('/readyz').then(
    () => true,
    () => false,
  );

async function becomesReady(client: Client, awaits: () => boolean, signal: AbortSignal): Promise<boolean> {
  for (let pause = FIRST_PAUSE_MILLISECONDS; pause < 1000 && !signal.aborted && awaits(); pause *= PAUSE_GROWTH) {
    if (await isReady(client)) return true;
    await sleep(pause, signal);
  }
  return false;
}

/** Resolves when the kubelet's word counts again: once it agrees or is too late, or the server is no longer ready. */
async function leadKubelet(client: Client, awaits: () => boolean, signal: AbortSignal): Promise<void> {
  for (let seconds = 0; seconds < MOST_LEAD_SECONDS && awaits() && !signal.aborted; seconds++) {
    await sleep(1000, signal);
    if (awaits() && !(await isReady(client))) return;
  }
  await sleep(HANDOVER_MILLISECONDS, signal);
}

/** Keeps `context.earlyReady` until the signal, and names each control plane whose entry has come or gone. */
export async function watchStartingApis(
  context: Context,
  onChange: (name: ObjectName) => void,
  signal: AbortSignal,
): Promise<void> {
  const { caches, earlyReady } = context;
  const asked = new Set<string>();
  const ask = async (name: ObjectName, key: ClusterKey, pod: Pod): Promise<void> => {
    const { uid = '' } = pod.metadata;
    const client = connectAsClusterApi(context, key, serverUrl(pod.status?.podIP ?? '', API_PORT));
    if (!client) return;
    const awaits = (): boolean => awaitsProbe(context, key, pod);
    try {
      if (!(await becomesReady(client, awaits, signal))) return;
      earlyReady.add(uid);
      onChange(name);
      await leadKubelet(client, awaits, signal);
      earlyReady.delete(uid);
      onChange(name);
    } finally {
      client.close();
    }
  };
  const unsubscribe = caches.pods.onChange((pod) => {
    const { namespace = '', uid = '' } = pod.metadata;
    if (caches.pods.get(pod.metadata)?.metadata.uid !== uid) return void asked.delete(uid);
    const name = labelledCluster(pod);
    const cluster = name && caches.clusters.get(name);
    const object = cluster && controlPlaneOf(caches, cluster);
    if (!object || !isStarting(object) || !passesFilter(context, object) || asked.has(uid)) return;
    // Each change to a load balancer's Service would cost calls to a cloud.
    if (object.spec.exposure?.type === 'LoadBalancer') return;
    const key = { namespace, cluster: cluster.metadata.name };
    if (soleRunningPod(context, key)?.metadata.uid !== uid) return;
    asked.add(uid);
    // A failure only leaves the answer to the kubelet.
    ask(object.metadata, key, pod).catch(() => undefined);
  });
  await aborted(signal);
  unsubscribe();
}
