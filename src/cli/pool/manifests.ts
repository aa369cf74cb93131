import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import { NESTED_CLUSTER_POOLS, type NestedClusterPool } from '../../api/nested-cluster-pool.js';
import { defaultVersion, normalizeVersion, versionProblem } from '../../api/version.js';
import type { Manifest } from '../create/template.js';
import { packageRoot } from '../local-files.js';
import type { TenantName } from '../tenant/find.js';

export interface PoolFlags {
  readonly size: number;
  readonly asleep?: number;
  readonly ttl?: number;
  readonly kubernetesVersion?: string;
  readonly workers?: number;
  readonly class?: string;
  readonly set?: Readonly<Record<string, string>>;
  readonly label?: Readonly<Record<string, string>>;
}

const OUR_CLASS = 'nested';

/** Only a list, a map, quoted text, a whole number, `true` and `false` are parsed. Other text stays text. */
export function variableValue(name: string, text: string): unknown {
  if (!/^(\s*[[{"']|(0|[1-9]\d{0,8}|true|false)$)/.test(text)) return text;
  try {
    return parse(text, { logLevel: 'error' });
  } catch {
    throw new Error(`--set ${name} begins as a list, a map or quoted text, but is not one: ${text}`);
  }
}

function classManifests(namespace: string): Manifest[] {
  const text = readFileSync(join(packageRoot(), 'templates/clusterclass-nested.yaml'), 'utf8');
  return parseAllDocuments(text, { version: '1.1' }).map((document) => {
    const object = document.toJS() as Manifest;
    return { ...object, metadata: { ...object.metadata, namespace } };
  });
}

/** @returns With the pool, the provider's ClusterClass and its templates if the pool is of that class. */
export function poolManifests(
  name: TenantName,
  flags: PoolFlags,
  fallbackVersion = defaultVersion(),
): { pool: NestedClusterPool & Manifest; clusterClass: Manifest[] } {
  const {
    size,
    asleep,
    ttl,
    workers,
    class: className = OUR_CLASS,
    kubernetesVersion: version = fallbackVersion,
  } = flags;
  const problem = versionProblem(version);
  if (problem) throw new Error(problem);
  if (asleep && asleep > size) throw new Error('--asleep counts some of the members, so it cannot be more than --size');
  const topology = {
    classRef: { name: className },
    version: normalizeVersion(version),
    workers: workers ? { machineDeployments: [{ class: 'worker', name: 'workers', replicas: workers }] } : undefined,
    variables:
      flags.set && Object.entries(flags.set).map(([key, text]) => ({ name: key, value: variableValue(key, text) })),
  };
  const template = { metadata: flags.label && { labels: flags.label }, spec: { topology } };
  const { apiVersion, kind } = NESTED_CLUSTER_POOLS;
  return {
    pool: { apiVersion, kind, metadata: name, spec: { size, asleep, claimLifetimeSeconds: ttl, template } },
    clusterClass: className === OUR_CLASS ? classManifests(name.namespace) : [],
  };
}
