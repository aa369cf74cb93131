import assert from 'node:assert';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { CLUSTERS } from '../../../src/api/cluster-api.js';
import { serves } from '../../../src/kube/client.js';
import type { KubeObject } from '../../../src/kube/objects.js';
import { CUSTOM_DEFINITIONS, type CustomDefinition, resource } from '../../../src/kube/resources.js';
import { issueCertificate } from '../../../src/pki/certificate.js';
import { type ApiServer, freePorts, Program } from '../api-server.js';
import { eventually } from '../eventually.js';
import { run } from '../shell.js';

export interface Manifest extends KubeObject {
  spec?: Record<string, unknown>;
}

/** The objects of a file, with its variables filled in by clusterctl. */
export async function render({ tools }: ApiServer, input: string, variables: Record<string, string> = {}) {
  const env = { ...variables, CLUSTERCTL_DISABLE_VERSIONCHECK: 'true' };
  const text = await run(join(tools, 'clusterctl'), ['generate', 'yaml'], { input, env });
  return parseAllDocuments(text).map((document) => document.toJS() as Manifest);
}

export async function applyAll({ tools, kubeconfig, client }: ApiServer, items: readonly KubeObject[]): Promise<void> {
  const flags = [`--kubeconfig=${kubeconfig}`, '--server-side', '--validate=false', '--filename=-'];
  // Descriptions are most of a definition, which the API server decodes again for each change to its status.
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, (key, value: unknown) =>
    key === 'description' && typeof value === 'string' ? undefined : value,
  );
  await run(join(tools, 'kubectl'), ['apply', ...flags], { input });
  for (const { kind, spec } of items as CustomDefinition[]) {
    if (kind !== CUSTOM_DEFINITIONS.kind || !spec) continue;
    const added = resource(`${spec.group}/${spec.versions[0]?.name}`, spec.names.kind, spec.names.plural);
    await eventually(async () => assert(await serves(client, added), `${added.plural} are not served`));
  }
}

export async function coreComponents(server: ApiServer, kinds: RegExp): Promise<Manifest[]> {
  const components = await render(server, readFileSync(join(server.tools, 'core-components.yaml'), 'utf8'));
  const wanted = components.filter(({ kind = '' }) => kinds.test(kind));
  // Each further version costs the API server CPU at every start.
  for (const { spec } of wanted as CustomDefinition[])
    if (spec) spec.versions = spec.versions.filter(({ storage }) => storage);
  return wanted;
}

/** Cluster API core as a process, with its definitions and its webhooks. */
export async function startCore(server: ApiServer, proxy: string): Promise<Program> {
  const { tools, folder, authority, kubeconfig, client } = server;
  const [port] = await freePorts(1);
  const wanted = await coreComponents(server, /^CustomResourceDefinition$|WebhookConfiguration$/);
  const local = JSON.stringify(wanted, (key, value: { service?: { path: string } }) =>
    key === 'clientConfig' && value.service?.path
      ? { url: `https://127.0.0.1:${port}${value.service.path}`, caBundle: btoa(authority.cert) }
      : value,
  );
  await applyAll(server, JSON.parse(local) as KubeObject[]);

  const certificates = join(folder, 'core');
  const profile = { commonName: 'core', usages: ['server'], altNames: ['127.0.0.1'] } as const;
  const { cert, key } = issueCertificate(authority, profile, { now: new Date(), lifetimeSeconds: 86_400 });
  mkdirSync(certificates);
  writeFileSync(join(certificates, 'tls.crt'), cert);
  writeFileSync(join(certificates, 'tls.key'), key);
  const flags = [
    `--kubeconfig=${kubeconfig}`,
    `--webhook-port=${port}`,
    `--webhook-cert-dir=${certificates}`,
    '--health-addr=0',
    '--diagnostics-address=0',
    '--feature-gates=ClusterTopology=true',
  ];
  const core = new Program(join(tools, 'cluster-api'), flags, join(folder, 'cluster-api.log'), { HTTPS_PROXY: proxy });
  const infrastructureRef = { apiGroup: 'infrastructure.cluster.x-k8s.io', kind: 'Probe', name: 'probe' };
  const probe = { metadata: { namespace: 'default', name: 'probe' }, spec: { infrastructureRef } };
  await eventually(async () => core.running && client.create(CLUSTERS, probe, { dryRun: true }));
  if (!core.running) throw new Error(`Cluster API did not start: ${core.lastWords}`);
  return core;
}
