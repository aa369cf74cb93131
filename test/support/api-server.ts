import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Client } from '../../src/kube/client.js';
import { sleep } from '../../src/kube/clock.js';
import { certificateEndpoint, type Endpoint } from '../../src/kube/endpoint.js';
import { messageOf } from '../../src/kube/errors.js';
import { NAMESPACES } from '../../src/kube/resources.js';
import { Http2Transport } from '../../src/kube/transport.js';
import { createAuthority, issueCertificate, type KeyPair } from '../../src/pki/certificate.js';
import { generateServiceAccountKey } from '../../src/pki/keys.js';
import { buildKubeconfig } from '../../src/pki/kubeconfig.js';

/** A real etcd and kube-apiserver on loopback, with RBAC and without controllers. */
export interface ApiServer {
  /** `endpoint`, `client` and `kubeconfig` all act as a member of system:masters. */
  readonly endpoint: Endpoint;
  readonly client: Client;
  /** A path. */
  readonly kubeconfig: string;
  /** The directory of kubectl and the other programs. */
  readonly tools: string;
  /** Removed by `stop`. */
  readonly folder: string;
  readonly port: number;
  /** Signs the serving certificate, and is trusted for clients. */
  readonly authority: KeyPair;
  endpointFor(user: string, groups?: readonly string[]): Endpoint;
  /** Ends kube-apiserver and waits for its exit; etcd stays. Default: SIGKILL. */
  kill(signal?: 'SIGKILL' | 'SIGTERM'): Promise<void>;
  /** Kills kube-apiserver if it runs, and starts it on the same port and data. Default: the first flags. */
  restart(options?: ApiServerOptions): Promise<void>;
  freeze(): void;
  thaw(): void;
  /** Drops etcd's history up to a resourceVersion. */
  compact(resourceVersion: string): Promise<void>;
  stop(): Promise<void>;
}

export interface ApiServerOptions {
  /** More kube-apiserver flags. */
  readonly flags?: readonly string[];
  /** The caller runs a controller manager against it. */
  readonly hasControllers?: boolean;
  /** A path. The log is `audit.log` in the folder. */
  readonly auditPolicy?: string;
}

const run = promisify(execFile);
const LAB = fileURLToPath(new URL('../../hack/lab', import.meta.url));
const START_SECONDS = 120;

export class Program {
  readonly #child: ChildProcess;
  readonly #log: string;
  readonly #exited: Promise<unknown>;

  constructor(path: string, flags: readonly string[], log: string, env?: Record<string, string>) {
    const output = openSync(log, 'w');
    // The kernel ends the program if the test run dies before it can clean up.
    this.#child = spawn('setpriv', ['--pdeathsig=KILL', path, ...flags], {
      stdio: ['ignore', output, output],
      env: env && { PATH: process.env.PATH, ...env },
    });
    closeSync(output);
    this.#log = log;
    this.#exited = once(this.#child, 'exit').catch((error: unknown) => writeFile(log, messageOf(error)));
  }

  get running(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  get lastWords(): string {
    return readFileSync(this.#log, 'utf8').slice(-2000);
  }

  signal(signal: NodeJS.Signals): void {
    this.#child.kill(signal);
  }

  async end(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    this.signal(signal);
    await this.#exited;
  }
}

/** All are held open together, so that they differ. */
export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

async function untilReady(client: Client, programs: readonly Program[]): Promise<void> {
  const deadline = performance.now() + START_SECONDS * 1000;
  for (;;) {
    try {
      await client.text('/readyz');
      if (await client.get(NAMESPACES, { name: 'default' })) return;
      throw new Error('there is no default namespace');
    } catch (error) {
      const dead = programs.find((program) => !program.running);
      if (dead || performance.now() > deadline) {
        throw new Error(`the API server did not start: ${messageOf(error)}\n${(dead ?? programs[0])?.lastWords}`);
      }
    }
    await sleep(100);
  }
}

export async function startApiServer(options: ApiServerOptions = {}): Promise<ApiServer> {
  const tools = (await run(LAB, ['tools'])).stdout.trim();
  const validity = { now: new Date(), lifetimeSeconds: 86_400 };
  const authority = createAuthority('test-ca', validity);
  const identity = (commonName: string, organizations?: readonly string[]) =>
    issueCertificate(authority, { commonName, organizations, usages: ['client'] }, validity);
  const admin = identity('admin', ['system:masters']);
  const serving = issueCertificate(
    authority,
    { commonName: 'kube-apiserver', usages: ['server'], altNames: ['127.0.0.1', 'localhost'] },
    validity,
  );
  const tokens = await generateServiceAccountKey();
  const [port = 0, etcdPort, peerPort] = await freePorts(3);
  const url = `https://127.0.0.1:${port}`;
  const etcdUrl = `http://127.0.0.1:${etcdPort}`;
  const peerUrl = `http://127.0.0.1:${peerPort}`;

  const folder = await mkdtemp(join(tmpdir(), 'capn-api-server-'));
  const save = async (name: string, text: string) => {
    await writeFile(join(folder, name), text, { mode: 0o600 });
    return join(folder, name);
  };
  const kubeconfig = await save(
    'kubeconfig',
    buildKubeconfig({
      userName: 'admin',
      caCert: authority.cert,
      client: admin,
      contexts: [{ name: 'test', server: url }],
    }),
  );
  const fixedFlags = [
    `--etcd-servers=${etcdUrl}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    // The reconciler refuses a loopback address.
    '--endpoint-reconciler-type=none',
    `--secure-port=${port}`,
    '--authorization-mode=RBAC',
    '--service-cluster-ip-range=10.96.0.0/16',
    // No controller makes the default ServiceAccount, without which this plugin refuses every pod.
    ...(options.hasControllers ? [] : ['--disable-admission-plugins=ServiceAccount']),
    ...(options.auditPolicy
      ? [`--audit-policy-file=${options.auditPolicy}`, `--audit-log-path=${join(folder, 'audit.log')}`]
      : []),
    '--service-account-issuer=https://kubernetes.default.svc',
    `--client-ca-file=${await save('ca.crt', authority.cert)}`,
    `--tls-cert-file=${await save('tls.crt', serving.cert)}`,
    `--tls-private-key-file=${await save('tls.key', serving.key)}`,
    `--service-account-key-file=${await save('sa.pub', tokens.publicKey)}`,
    `--service-account-signing-key-file=${await save('sa.key', tokens.privateKey)}`,
  ];
  const launch = (name: string, flags: readonly string[]) =>
    new Program(join(tools, name), flags, join(folder, `${name}.log`), { GOGC: '300' });
  const etcd = launch('etcd', [
    `--data-dir=${join(folder, 'etcd')}`,
    `--listen-client-urls=${etcdUrl}`,
    `--advertise-client-urls=${etcdUrl}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
    '--unsafe-no-fsync',
  ]);
  const endpoint = certificateEndpoint(url, authority.cert, admin);
  const client = new Client(new Http2Transport(endpoint), 'test');
  let apiServer: Program | undefined;

  const server: ApiServer = {
    endpoint,
    client,
    kubeconfig,
    tools,
    folder,
    port,
    authority,
    endpointFor: (user, groups) => certificateEndpoint(url, authority.cert, identity(user, groups)),
    kill: async (signal) => apiServer?.end(signal),
    restart: async ({ flags = options.flags ?? [] } = {}) => {
      await server.kill();
      apiServer = launch('kube-apiserver', [...fixedFlags, ...flags]);
      await untilReady(client, [apiServer, etcd]);
    },
    freeze: () => apiServer?.signal('SIGSTOP'),
    thaw: () => apiServer?.signal('SIGCONT'),
    compact: async (resourceVersion) => {
      await run(join(tools, 'etcdctl'), [`--endpoints=${etcdUrl}`, 'compact', '--physical', resourceVersion]);
    },
    stop: async () => {
      client.close();
      await Promise.all([server.kill(), etcd.end()]);
      await rm(folder, { recursive: true, force: true });
    },
  };
  try {
    await server.restart();
  } catch (error) {
    await server.stop();
    throw error;
  }
  return server;
}
