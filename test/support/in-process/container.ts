import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { get as httpGet } from 'node:http';
import { get as httpsGet } from 'node:https';
import { join } from 'node:path';
import type { Informer } from '../../../src/kube/informer.js';
import { secretText } from '../../../src/kube/objects.js';
import type { Claim, Pod, Secret, Volume } from '../../../src/kube/resources.js';
import { Program } from '../api-server.js';

export interface Runtime {
  /** The directory of the programs. */
  readonly tools: string;
  readonly folder: string;
  readonly proxy: string;
  readonly secrets: Informer<Secret>;
  readonly claims: Informer<Claim>;
}

/** Whether the pod's first container names a program that is at hand, such as etcd or kube-apiserver. */
export function isRunnable({ tools }: Runtime, { spec }: Pod): boolean {
  const program = spec?.containers[0]?.command?.[0] ?? '';
  return /^(etcd$|kube-)/.test(program) && existsSync(join(tools, program));
}

const podFolder = ({ folder }: Runtime, { metadata }: Pod) => join(folder, 'pods', metadata.uid ?? '');

function field({ metadata, status }: Pod, path = ''): string {
  const annotation = /^metadata\.annotations\['(.*)'\]$/.exec(path)?.[1];
  if (annotation) return metadata.annotations?.[annotation] ?? '';
  return path === 'status.podIP' ? (status?.podIP ?? '') : metadata.name;
}

function secretFiles({ secrets }: Runtime, { metadata }: Pod, name = '', items?: { key: string; path: string }[]) {
  const secret = secrets.get({ namespace: metadata.namespace, name });
  const wanted = items ?? Object.keys(secret?.data ?? {}).map((key) => ({ key, path: key }));
  if (!secret || wanted.some(({ key }) => !secret.data?.[key])) return [undefined];
  return wanted.map(({ key, path }) => [path, secretText(secret, key)] as const);
}

/** A file is undefined if its Secret or key is missing. */
function filesOf(runtime: Runtime, pod: Pod, { secret, projected }: Volume) {
  if (secret) return secretFiles(runtime, pod, secret.secretName, secret.items);
  return (projected?.sources ?? []).flatMap((source) =>
    source.secret
      ? secretFiles(runtime, pod, source.secret.name, source.secret.items)
      : (source.downwardAPI?.items ?? []).map(({ path, fieldRef }) => [path, field(pod, fieldRef?.fieldPath)] as const),
  );
}

export function volumeFolder(runtime: Runtime, pod: Pod, name: string): string {
  const claimName = pod.spec?.volumes?.find((volume) => volume.name === name)?.persistentVolumeClaim?.claimName;
  const claim = claimName && runtime.claims.get({ namespace: pod.metadata.namespace, name: claimName });
  return claim ? join(runtime.folder, 'volumes', claim.spec?.volumeName ?? '') : join(podFolder(runtime, pod), name);
}

/** The process has no mounts of its own, so paths in its flags and files lead to where the volumes really are. */
export function relocate(runtime: Runtime, pod: Pod, text: string): string {
  const mounts = pod.spec?.containers[0]?.volumeMounts ?? [];
  return mounts.reduce(
    (result, { name, mountPath }) => result.replaceAll(`${mountPath}/`, `${volumeFolder(runtime, pod, name)}/`),
    text,
  );
}

/** Writes the files that have changed. False while some are missing. */
export function mountVolumes(runtime: Runtime, pod: Pod): boolean {
  const mounted = (pod.spec?.volumes ?? []).map((volume) => {
    const folder = volumeFolder(runtime, pod, volume.name);
    const files = filesOf(runtime, pod, volume);
    if (!files.every((file) => file !== undefined)) return false;
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of files) {
      const [path, contents] = [join(folder, name), relocate(runtime, pod, text)];
      if (existsSync(path) && readFileSync(path, 'utf8') === contents) continue;
      writeFileSync(`${path}.new`, contents, { mode: 0o600 });
      renameSync(`${path}.new`, path);
    }
    return true;
  });
  return mounted.every(Boolean);
}

/** Plays DNS within a namespace. The file is written in place, since it is mounted. */
export function writeHosts({ folder }: Runtime, text: string): void {
  const path = join(folder, 'hosts');
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  writeFileSync(path, text);
  writeFileSync(join(folder, 'nsswitch.conf'), 'hosts: files\n');
}

/** Runs the command in a user namespace, with the pod's hostname, where only the names of that file resolve. */
function asPod({ folder }: Runtime, { metadata }: Pod, command: readonly string[]): string[] {
  const script = `set -e; hostname "$1"; shift
    mount --bind "$0/hosts" /etc/hosts; mount --bind "$0/nsswitch.conf" /etc/nsswitch.conf; exec "$@"`;
  const hostname = metadata.name.slice(0, 63).replace(/[-.]+$/, '');
  return ['--map-root-user', '--mount', '--uts', 'sh', '-c', script, folder, hostname, ...command];
}

/** What the pod's program has written since it last started. */
export const logFile = (folder: string, { metadata }: Pod): string => join(folder, `${metadata.name}.log`);

/** Starts the first container's program, listening on the pod's address alone. */
export function startContainer(runtime: Runtime, pod: Pod): Program {
  const { command: [program = ''] = [], args = [], env: variables = [] } = pod.spec?.containers[0] ?? {};
  const address = pod.status?.podIP ?? '';
  // Through this busy process, etcd's members would miss heartbeats.
  const env: Record<string, string> = { HTTPS_PROXY: runtime.proxy, NO_PROXY: `.${pod.metadata.namespace}.svc` };
  const expand = (text: string) =>
    text.replace(/\$\$|\$\((\w+)\)/g, (all, name?: string) => (name ? (env[name] ?? all) : '$'));
  for (const { name, value, valueFrom: { fieldRef, secretKeyRef: from } = {} } of variables) {
    const secret = from && runtime.secrets.get({ namespace: pod.metadata.namespace, name: from.name ?? '' });
    env[name] = from ? secretText(secret, from.key) : fieldRef ? field(pod, fieldRef.fieldPath) : expand(value ?? '');
  }
  // Here the CPU is scarcer than memory.
  env.GOGC = '200';
  const flags = args.map((flag) => relocate(runtime, pod, expand(flag)).replace('//0.0.0.0:', `//${address}:`));
  flags.push(program === 'etcd' ? '--unsafe-no-fsync' : `--bind-address=${address}`);
  const command = asPod(runtime, pod, [join(runtime.tools, program), ...flags]);
  return new Program('unshare', command, logFile(runtime.folder, pod), env);
}

export function passesReadinessProbe({ spec, status }: Pod): Promise<boolean> {
  const { readinessProbe, ports } = spec?.containers[0] ?? {};
  const { path, port: name, scheme } = readinessProbe?.httpGet ?? {};
  const port = ports?.find((one) => one.name === name)?.containerPort;
  const options = { host: status?.podIP, port, path, rejectUnauthorized: false };
  return new Promise((resolve) => {
    (scheme === 'HTTPS' ? httpsGet : httpGet)({ ...options, signal: AbortSignal.timeout(10_000) }, (response) =>
      resolve(response.resume().statusCode === 200),
    ).on('error', () => resolve(false));
  });
}
