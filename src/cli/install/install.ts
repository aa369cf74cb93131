import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Document, isMap, isSeq, parseDocument, type YAMLSeq } from 'yaml';
import { CLUSTERS } from '../../api/cluster-api.js';
import { MANAGER_APP } from '../../api/names.js';
import { OLDEST_HOST_MINOR } from '../../api/version.js';
import { parseSettings } from '../../controllers/settings.js';
import { sleep } from '../../kube/clock.js';
import { hasCode } from '../../kube/errors.js';
import { processChecks } from '../checks/processes.js';
import { runChild } from '../child.js';
import { asFlags } from '../host/flags.js';
import type { Host } from '../host/host.js';
import * as installation from '../host/installation.js';
import { dataFolder, manualPage, packageRoot, withPrivateFile } from '../local-files.js';
import { shellWord, terminalOf } from '../output.js';
import { awaitPhases } from '../waiting/phases.js';
import { PROVIDER_VERSION, releaseFiles, type Repository, writeRepository } from './repository.js';

/** The file that clusterctl would read by itself. `--config` replaces it, so we have to carry it over. */
export function defaultConfigPath({ XDG_CONFIG_HOME }: NodeJS.ProcessEnv): string | undefined {
  const standard = join(homedir(), process.platform === 'darwin' ? 'Library/Application Support' : '.config');
  return [join(XDG_CONFIG_HOME || standard, 'cluster-api'), join(homedir(), '.cluster-api')]
    .flatMap((folder) => ['json', 'yaml', 'yml'].map((extension) => join(folder, `clusterctl.${extension}`)))
    .find((path) => existsSync(path));
}

/** The user's settings, with our repository as the provider `nested` and with ClusterClasses on unless they say no. */
export function configWith(path: string | undefined, provider: Repository['provider']): string {
  const document: Document = parseDocument(path === undefined ? '' : readFileSync(path, 'utf8'));
  const [error] = document.errors;
  // The parser's own message quotes the line, which may hold a token.
  if (error) throw new Error(`cannot read ${path}: line ${error.linePos?.[0].line} is not YAML`);
  if (document.toJS() === null) document.contents = null;
  if (document.contents && !isMap(document.contents)) throw new Error(`${path} is not a clusterctl configuration`);
  // Pools need ClusterClasses. clusterctl reads this only if it installs Cluster API, and the environment overrides it.
  if (!document.has('CLUSTER_TOPOLOGY')) document.set('CLUSTER_TOPOLOGY', 'true');
  if (!isSeq(document.get('providers'))) document.set('providers', document.createNode([]));
  const providers = document.get('providers') as YAMLSeq;
  const isOurs = (item: unknown): boolean =>
    isMap(item) && item.get('name') === provider.name && item.get('type') === provider.type;
  providers.items = [...providers.items.filter((item) => !isOurs(item)), document.createNode(provider)];
  return document.toString({ lineWidth: 0 });
}

export interface InstallFlags {
  readonly image: string;
  readonly serviceCidr?: string;
  readonly clusterctlConfig?: string;
  readonly timeout: number;
}

/** Installed only on a host that has none. It is the version that the tests run. */
const CORE_VERSION = 'v1.13.6';

/** clusterctl init says nothing when the provider is there already, even with another image. */
async function isInstalled({ client }: Host, { image, serviceCidr }: InstallFlags): Promise<boolean> {
  if (await installation.servesRetiredProvider(client)) {
    throw new Error(
      `the host has the retired provider of this name, whose kinds clash with ours: see ${manualPage('how-to/migrating')}`,
    );
  }
  const record = await installation.providerRecord(client, 'infrastructure-nested');
  const manager = await installation.findProcess(client, MANAGER_APP);
  const range = installation.givenServiceRanges(manager) ?? 'auto';
  const running = manager?.spec?.template.spec?.containers[0]?.image;
  if (!record && !running) return false;
  if (record?.version === PROVIDER_VERSION && running === image && (serviceCidr ?? range) === range) return true;
  const present = `${record?.version ?? 'without clusterctl'}, with ${running ? `the image ${running} and --service-cidr ${range}` : 'no manager'}`;
  throw new Error(
    `the provider is already installed (${present}).\nTo replace it, run this first. Tenants keep running:\n  clusterctl delete --infrastructure nested`,
  );
}

async function serviceRangeOf({ client }: Host, flag: string | undefined): Promise<string> {
  const given = flag ?? process.env.CAPN_SERVICE_CIDR ?? 'auto';
  if (given !== 'auto') {
    // The manager would refuse it only once it runs.
    const others = { hostDnsDomain: 'cluster.local', concurrency: 1, leaderElect: false, providerNamespace: 'any' };
    parseSettings({ ...others, serviceCidr: given });
  } else if (!(await installation.publishedServiceRanges(client))) {
    throw new Error(
      "the host does not publish its Service range, as is usual before Kubernetes 1.33.\nGive its API server's --service-cluster-ip-range in --service-cidr; on kind that is 10.96.0.0/16.",
    );
  }
  return given;
}

async function initialize(host: Host, flags: InstallFlags, { provider }: Repository, range: string): Promise<void> {
  const { kubeconfig } = host.flags;
  const args = [
    'init',
    ...(kubeconfig ? [`--kubeconfig=${kubeconfig}`] : []),
    `--kubeconfig-context=${host.context}`,
    ...((await installation.providerRecord(host.client, 'cluster-api')) ? [] : [`--core=cluster-api:${CORE_VERSION}`]),
    `--infrastructure=nested:${PROVIDER_VERSION}`,
    // A tenant does not use the kubeadm providers.
    '--bootstrap=-',
    '--control-plane=-',
  ];
  const theirs = flags.clusterctlConfig ?? (process.env.CAPN_CLUSTERCTL_CONFIG || defaultConfigPath(process.env));
  const status = await withPrivateFile(configWith(theirs, provider), (path) =>
    runChild('clusterctl', [...args, `--config=${path}`], range === 'auto' ? {} : { CAPN_SERVICE_CIDR: range }),
  );
  if (status !== 0)
    throw new Error(`clusterctl init failed with status ${status}: fix the error above, and run this again`);
}

const WEBHOOK_TIMEOUT_MILLISECONDS = 60_000;

/** Cluster API's pod is ready a moment before its webhooks can be called, and the user's next command needs them. */
async function awaitWebhooks({ client }: Host): Promise<void> {
  const deadline = performance.now() + WEBHOOK_TIMEOUT_MILLISECONDS;
  for (;;) {
    try {
      const probe = { metadata: { namespace: 'default', name: 'capn-probe' }, spec: { paused: true } };
      await client.create(CLUSTERS, probe, { dryRun: true });
      return;
    } catch (error) {
      // A refusal is an answer too.
      if (hasCode(error, 400, 403, 409, 422)) return;
      if (performance.now() > deadline) throw error;
    }
    await sleep(500);
  }
}

export async function install(host: Host, flags: InstallFlags): Promise<void> {
  const { client } = host;
  const files = releaseFiles(packageRoot(), flags.image);
  installation.refuseTenantContext(host.context);
  const installed = await isInstalled(host, flags);
  const version = await installation.hostVersion(client);
  // A host that has Cluster API already may have an older one, and must be able to replace the provider.
  if (installation.isHostTooOld(version) && !(await installation.servesCore(client))) {
    throw new Error(
      `the host runs Kubernetes ${version}, and Cluster API ${CORE_VERSION} needs 1.${OLDEST_HOST_MINOR} or later: upgrade the host`,
    );
  }
  if (
    !installed &&
    (await installation.servesCore(client)) &&
    !(await installation.providerRecord(client, 'cluster-api'))
  ) {
    throw new Error(
      "the host's Cluster API was not installed by clusterctl: install the provider with the tool that installed Cluster API",
    );
  }
  const range = installed ? 'auto' : await serviceRangeOf(host, flags.serviceCidr);
  const repository = writeRepository(join(dataFolder(), 'repository'), files);
  const terminal = terminalOf(process.stdout);
  terminal.write(`The host is ${host.server}, in context ${host.context}\n`);
  if (!installed) await initialize(host, flags, repository, range);

  await awaitPhases({
    observe: async () => (await processChecks(client)).map((check) => ({ ...check, done: check.status === 'ok' })),
    diagnose: () => processChecks(client),
    terminal,
    timeoutSeconds: flags.timeout,
    afterFailure: 'The provider stays installed. To install another image: clusterctl delete --infrastructure nested',
  });
  await awaitWebhooks(host);
  terminal.write(
    `\nThe provider ${PROVIDER_VERSION} is ${installed ? 'already ' : ''}installed. Next: capn create demo${asFlags(host.flags)}\n`,
  );
  terminal.write(`For clusterctl generate cluster, add: --config ${shellWord(repository.config)}\n`);
}
