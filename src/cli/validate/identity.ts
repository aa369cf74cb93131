import { groupOf } from '../../kube/objects.js';
import type { Served } from './catalogue.js';
import { type Problem, shorten } from './finding.js';
import { distance, nearest } from './spelling.js';

export interface Identity {
  /** Absent for a kind that is not ours. */
  readonly served?: Served;
  readonly problems: readonly Problem[];
}

/** Other projects have kinds a letter or two from ours, such as HostedCluster, and those are no typing mistakes. */
function looksLikeOurs(apiVersion: string, kind: string): boolean {
  const group = groupOf(apiVersion);
  const foreign = group.includes('.') && !/cluster|k8s/i.test(group);
  return !foreign && [5, 6, 7].some((length) => distance(kind.slice(0, length), 'Nested') <= 1);
}

export function identify(apiVersion: string, kind: string, kinds: readonly Served[]): Identity {
  if (!looksLikeOurs(apiVersion, kind)) return { problems: [] };
  const names = kinds.map((one) => one.kind);
  const meant = nearest(kind, names);
  const served = kinds.find((one) => one.kind === meant);
  const unknown = (advice: string): Problem => ({
    path: ['kind'],
    message: `unknown kind "${shorten(kind)}": ${advice}`,
  });
  if (!served) {
    const claimed = kind.startsWith('Nested') && groupOf(apiVersion).endsWith('cluster.x-k8s.io');
    return { problems: claimed ? [unknown(`this provider has ${names.join(', ')}`)] : [] };
  }
  const problems: Problem[] = [];
  if (apiVersion !== served.apiVersion) {
    problems.push({ path: ['apiVersion'], message: `must be ${served.apiVersion} for a ${served.kind}` });
  }
  if (kind !== served.kind) problems.push(unknown(`did you mean "${served.kind}"?`));
  return { served, problems };
}

export function headerProblems(object: Record<string, unknown>): Problem[] {
  return ['apiVersion', 'kind']
    .filter((name) => typeof object[name] !== 'string' || object[name] === '')
    .map((name) => {
      const typed = Object.keys(object).find((key) => key !== name && nearest(key, [name]));
      return typed
        ? { path: [typed], message: `unknown field: did you mean "${name}"?` }
        : { path: [name], message: object[name] ? 'must be a string' : 'required in every Kubernetes object' };
    });
}
