import type { CustomKind } from '../../protocol/handover.js';
import { CUSTOM_RIGHTS_LABEL } from '../../api/labels.js';
import { HTTP_ROUTES_DEFINITION, METRICS_GROUP } from '../../api/names.js';
import { hasCode, ifFound, messageOf } from '../../kube/errors.js';
import { CUSTOM_DEFINITIONS } from '../../kube/resources.js';
import type { Context } from '../context.js';
import type { Grant } from '../rights/grant.js';

// Which of the APIs that a tenant wants to use the host really serves.

export interface HostKinds {
  readonly routeKind: CustomKind | undefined;
  readonly customKinds: CustomKind[];
  readonly problems: readonly string[];
}

/** The kind, or why it cannot be synced. */
export async function findKind({ host }: Context, definition: string): Promise<CustomKind | string> {
  const { spec } = (await host.get(CUSTOM_DEFINITIONS, { name: definition })) ?? {};
  const served = spec?.versions.filter((version) => version.served) ?? [];
  const version = served.find(({ storage }) => storage) ?? served[0];
  if (!spec || !version) return `The host does not serve ${definition}: install its CRD there`;
  if (spec.scope !== 'Namespaced') return `${definition} is cluster-wide, and only namespaced kinds can be synced`;
  const { kind, plural } = spec.names;
  const hasStatusPath = !!version.subresources?.status;
  return { definition, apiVersion: `${spec.group}/${version.name}`, kind, plural, hasStatusPath, references: [] };
}

/** The manager and the syncer get their rights to such a kind from one role, so the manager's read tests both. */
async function usableKind(
  context: Context,
  namespace: string,
  { name, references }: Grant['customResources'][number],
): Promise<CustomKind | string> {
  if (name === HTTP_ROUTES_DEFINITION)
    return `${name} are synced by spec.ingress.allowedGateways: remove them from spec.customResources`;
  const kind = await findKind(context, name);
  if (typeof kind === 'string') return kind;
  try {
    await context.host.pages(kind, { namespace, pageSize: 1 }).next();
    return { ...kind, references };
  } catch (error) {
    // The syncer could not list it either, and would sync nothing else while it tried.
    if (!hasCode(error, 403)) return `The host does not serve ${name} now: ${messageOf(error)}`;
    return `The provider has no rights to ${name}: give them in a ClusterRole labelled ${CUSTOM_RIGHTS_LABEL}=true`;
  }
}

export async function findHostKinds(context: Context, namespace: string, grant: Grant): Promise<HostKinds> {
  const route =
    grant.settings.ingress.allowedGateways.length > 0 ? await findKind(context, HTTP_ROUTES_DEFINITION) : undefined;
  const custom = await Promise.all(grant.customResources.map((one) => usableKind(context, namespace, one)));
  return {
    routeKind: typeof route === 'string' ? undefined : route,
    customKinds: custom.filter((one) => typeof one !== 'string'),
    problems: [route, ...custom].filter((one) => typeof one === 'string'),
  };
}

/** The host's API server answers this itself, so a metrics server that is only down still counts. */
export async function servesMetrics({ host }: Context): Promise<boolean> {
  return (await ifFound(host.text(`/apis/${METRICS_GROUP}`))) !== undefined;
}
