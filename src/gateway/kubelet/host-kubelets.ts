import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { Logger } from 'pino';
import { KUBELET_READER } from '../../api/names.js';
import type { Client } from '../../kube/client.js';
import { messageOf } from '../../kube/errors.js';
import type { KubeObject } from '../../kube/objects.js';
import { fieldSelector } from '../../kube/paths.js';
import { NODES, resource } from '../../kube/resources.js';
import type { SeriesPath } from './paths.js';
import { sharedReads } from './shared-reads.js';
import type { PodStats } from './summary.js';
import { type Family, sampleReader } from './text-format.js';

export type HostPath = SeriesPath | '/stats/summary';

/** Gives the lines that are about one namespace: series with their headers, or a pod's stats as JSON on each. */
export type ReadHostKubelet = (node: string, path: HostPath, namespace: string) => Promise<() => string[]>;

export interface HostKubeletOptions {
  readonly host: Client;
  readonly providerNamespace: string;
  /** Nothing is kept about any other. */
  readonly workloadNamespaces: () => ReadonlySet<string>;
  readonly log: Logger;
}

interface TokenRequest extends KubeObject {
  spec: { expirationSeconds: number };
  status?: { token: string };
}

const TOKEN_REQUESTS = resource<TokenRequest>('v1', 'TokenRequest', 'serviceaccounts');
// The shortest that an API server gives.
const TOKEN_SECONDS = 600;
// Under the 10 s that Prometheus and metrics-server wait, so that a Machine's other host nodes still get through.
const TIMEOUT_MILLISECONDS = 8000;
const LONGEST_ANSWER = 128 << 20;
const LONGEST_LINE = 16 << 20;
const UNPACKED_BYTES = 256 << 10;

/** Text for each namespace, compressed as it comes: a full node's series are megabytes, and shrink tenfold. */
class ByNamespace {
  readonly #packed = new Map<string, Buffer[]>();
  readonly #unpacked = new Map<string, string>();
  #unpackedBytes = 0;

  append(namespace: string, text: string): void {
    this.#unpacked.set(namespace, (this.#unpacked.get(namespace) ?? '') + text);
    this.#unpackedBytes += text.length;
    if (this.#unpackedBytes > UNPACKED_BYTES) this.pack();
  }

  pack(): this {
    for (const [namespace, text] of this.#unpacked) {
      // A copy, because zlib's result holds on to a buffer of 16 KiB.
      const packed = Buffer.from(new Uint8Array(gzipSync(text, { level: 1 })).buffer);
      this.#packed.set(namespace, [...(this.#packed.get(namespace) ?? []), packed]);
    }
    this.#unpacked.clear();
    this.#unpackedBytes = 0;
    return this;
  }

  get bytes(): number {
    return [...this.#packed.values()].flat().reduce((sum, { length }) => sum + length, 0);
  }

  linesOf(namespace: string): string[] {
    const packed = this.#packed.get(namespace);
    return packed ? gunzipSync(Buffer.concat(packed)).toString().split('\n').slice(0, -1) : [];
  }
}

async function* linesIn(answer: IncomingMessage): AsyncGenerator<string[]> {
  let [partial, length] = ['', 0];
  for await (const chunk of answer.setEncoding('utf8') as AsyncIterable<string>) {
    length += chunk.length;
    if (length > LONGEST_ANSWER || partial.length > LONGEST_LINE) throw new Error('the answer is too long');
    const lines = chunk.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    yield lines;
  }
  yield [partial];
}

async function splitSeries(answer: IncomingMessage, wanted: ReadonlySet<string>): Promise<ByNamespace> {
  const [split, read] = [new ByNamespace(), sampleReader()];
  const lastFamily = new Map<string, Family>();
  for await (const lines of linesIn(answer)) {
    for (const line of lines) {
      const { family, sample } = read(line) ?? {};
      const namespace = sample?.labels.namespace ?? '';
      if (!family || !wanted.has(namespace)) continue;
      split.append(namespace, `${lastFamily.get(namespace) === family ? '' : family.header}${line}\n`);
      lastFamily.set(namespace, family);
    }
  }
  return split.pack();
}

async function splitSummary(answer: IncomingMessage, wanted: ReadonlySet<string>): Promise<ByNamespace> {
  const split = new ByNamespace();
  let text = '';
  for await (const lines of linesIn(answer)) text += lines.join('');
  for (const pod of (JSON.parse(text) as { pods?: PodStats[] }).pods ?? [])
    if (wanted.has(pod.podRef.namespace)) split.append(pod.podRef.namespace, `${JSON.stringify(pod)}\n`);
  return split.pack();
}

/**
 * Reads the host's kubelets, each path of each at most once in 10 s however many tenants ask. It dials them itself,
 * because the way through the host's API server needs `nodes/proxy`, which would also allow an exec in any pod.
 */
export function hostKubelets({
  host,
  providerNamespace,
  workloadNamespaces,
  log,
}: HostKubeletOptions): ReadHostKubelet {
  const answers = sharedReads<ByNamespace>({ milliseconds: 10_000, bytes: 32 << 20, sizeOf: ({ bytes }) => bytes });
  const lookups = sharedReads<string>({ milliseconds: 30_000, bytes: 4 << 20 });

  async function newToken(): Promise<string> {
    const request = {
      apiVersion: 'authentication.k8s.io/v1',
      metadata: { namespace: providerNamespace, name: KUBELET_READER },
      spec: { expirationSeconds: TOKEN_SECONDS },
    };
    return (await host.create(TOKEN_REQUESTS, request, { subresource: 'token' })).status?.token ?? '';
  }

  async function originOf(name: string): Promise<string> {
    const [node] = await host.list(NODES, { fieldSelector: fieldSelector({ 'metadata.name': name }) });
    const { addresses = [], daemonEndpoints } = node?.status ?? {};
    const [found] = ['InternalIP', 'ExternalIP'].flatMap((kind) => addresses.filter(({ type }) => type === kind));
    const port = daemonEndpoints?.kubeletEndpoint?.Port;
    if (!found || !port) throw new Error('its Node has no IP address or no kubelet port');
    return `https://${found.address.includes(':') ? `[${found.address}]` : found.address}:${port}`;
  }

  async function load(node: string, path: HostPath): Promise<ByNamespace> {
    const [origin, token] = await Promise.all([
      lookups(`node ${node}`, () => originOf(node)),
      lookups('token', newToken),
    ]);
    const request = get(origin + path, {
      headers: { authorization: `Bearer ${token}` },
      // Most kubelets sign their own certificates. So they are not sent the syncer's token, but one that only reads metrics.
      rejectUnauthorized: false,
      agent: false,
      signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
    });
    try {
      const [answer] = (await once(
        request.on('error', () => undefined),
        'response',
      )) as [IncomingMessage];
      if (answer.statusCode !== 200) throw new Error(`it answered ${answer.statusCode}`);
      return await (path === '/stats/summary' ? splitSummary : splitSeries)(answer, workloadNamespaces());
    } finally {
      request.destroy();
    }
  }

  return async (node, path, namespace) => {
    const answer = await answers(`${node} ${path}`, () =>
      load(node, path).catch((error: unknown) => {
        log.warn({ node, path, cause: messageOf(error) }, "cannot read a host node's kubelet");
        throw error;
      }),
    );
    return () => answer.linesOf(namespace);
  };
}
