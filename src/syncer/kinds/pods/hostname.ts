import { sameJson } from '../../../kube/digest.js';
import { parseQuantity } from '../../../kube/quantity.js';
import type { Container, Pod, PodSpec } from '../../../kube/resources.js';

// A pod's name for itself. The host's kubelet would build the full name from the host's namespace and DNS domain.

/** The init container that writes a pod's hosts file, and the volume that holds the file. */
export const HOSTS_WRITER = 'capn-hosts';

const HOSTS_PATH = '/etc/hosts';
const WRITER_MOUNT = '/capn-hosts';
const WRITER_MEMORY = '32Mi';
const WRITER_CEILINGS: Readonly<Record<string, string>> = { cpu: '250m', memory: '64Mi' };

// It runs in the provider's image. The kubelet's own file already has the pod's host aliases.
const WRITER_SCRIPT = String.raw`
const fs = require('node:fs');
const [target, ...names] = process.argv.slice(1);
const own = '\t' + require('node:os').hostname() + '\n';
let text = fs.readFileSync('${HOSTS_PATH}', 'utf8');
for (const ip of process.env.POD_IPS.split(',')) text = text.replace('\n' + ip + own, '\n' + [ip, ...names].join('\t') + '\n');
fs.writeFileSync(target, text);
`.trim();

export const shortName = ({ metadata, spec }: Pod): string =>
  spec?.hostnameOverride ?? spec?.hostname ?? metadata.name.slice(0, 63).replace(/[-.]+$/, '');

export const hasFullName = ({ spec }: Pod): boolean => !!spec?.subdomain && !spec.hostnameOverride && !spec.hostNetwork;

const fullName = (pod: Pod, domain: string): string =>
  `${shortName(pod)}.${pod.spec?.subdomain}.${pod.metadata.namespace}.svc.${domain}`;

/** `hostname` takes no dot. It is what remains on a host that is too old for `hostnameOverride`. */
export function translateHostname(pod: Pod, domain: string): Pick<PodSpec, 'hostname' | 'hostnameOverride'> {
  const short = shortName(pod);
  const name = pod.spec?.setHostnameAsFQDN && hasFullName(pod) ? fullName(pod, domain) : short;
  const hostname = short.slice(0, 63).replaceAll('.', '-').replace(/-+$/, '');
  return { hostname, hostnameOverride: name === hostname || pod.spec?.hostNetwork ? undefined : name };
}

/** The first container's, so that the pod keeps its QoS class and passes whatever quota or LimitRange it would have. */
function writerResources({ containers: [first], resources: ofPod }: PodSpec): Container['resources'] {
  const { requests, limits } = first?.resources ?? {};
  const isTight = !ofPod && !!limits?.memory && parseQuantity(limits.memory) < parseQuantity(WRITER_MEMORY);
  const raised = (given: Record<string, string> = {}): Record<string, string> => ({
    ...Object.fromEntries(Object.entries(given).filter(([name]) => /^(cpu|memory|ephemeral-storage)$/.test(name))),
    ...(isTight && given.memory === limits.memory && { memory: WRITER_MEMORY }),
  });
  return { requests: raised(requests), limits: raised(limits) };
}

/**
 * Gives a pod that has a subdomain the hosts file that a kubelet would. The file holds the pod's address, so it can be
 * written only once the pod has started, and a kubelet undoes any edit to its own.
 */
export function withHostsFile(pod: Pod, spec: PodSpec, domain: string, image: string | undefined): PodSpec {
  if (!hasFullName(pod) || !image) return spec;
  const mounting = (container: Container): Container => {
    const { volumeMounts = [] } = container;
    if (volumeMounts.some(({ mountPath }) => mountPath === HOSTS_PATH)) return container;
    return {
      ...container,
      volumeMounts: [...volumeMounts, { name: HOSTS_WRITER, mountPath: HOSTS_PATH, subPath: 'hosts' }],
    };
  };
  const writer: Container = {
    name: HOSTS_WRITER,
    image,
    imagePullPolicy: 'IfNotPresent',
    command: ['/nodejs/bin/node', '-e', WRITER_SCRIPT, `${WRITER_MOUNT}/hosts`, fullName(pod, domain), shortName(pod)],
    env: [{ name: 'POD_IPS', valueFrom: { fieldRef: { fieldPath: 'status.podIPs' } } }],
    resources: writerResources(spec),
    volumeMounts: [{ name: HOSTS_WRITER, mountPath: WRITER_MOUNT }],
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: {
      runAsNonRoot: spec.securityContext?.runAsUser !== 0,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ['ALL'] },
      seccompProfile: { type: 'RuntimeDefault' },
    },
  };
  return {
    ...spec,
    initContainers: [writer, ...(spec.initContainers ?? []).map(mounting)],
    containers: spec.containers.map(mounting),
    volumes: [...(spec.volumes ?? []), { name: HOSTS_WRITER, emptyDir: {} }],
  };
}

/**
 * The host pod with less for its writer, or undefined if that has little already. An init container cannot be resized,
 * so the host would go on reserving its amounts after the pod had shrunk. A host may have a minimum that refuses this.
 */
export function withSmallWriter(host: Pod): Pod | undefined {
  const [writer, ...others] = host.spec?.initContainers ?? [];
  if (!host.spec || writer?.name !== HOSTS_WRITER) return undefined;
  const capped = (given: Record<string, string> = {}): Record<string, string> =>
    Object.fromEntries(
      Object.entries(given).map(([name, amount]) => {
        const ceiling = WRITER_CEILINGS[name] ?? amount;
        return [name, parseQuantity(amount) > parseQuantity(ceiling) ? ceiling : amount];
      }),
    );
  const resources = { requests: capped(writer.resources?.requests), limits: capped(writer.resources?.limits) };
  if (sameJson(resources, writer.resources)) return undefined;
  return { ...host, spec: { ...host.spec, initContainers: [{ ...writer, resources }, ...others] } };
}
