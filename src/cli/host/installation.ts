import { CLUSTERS } from '../../api/cluster-api.js';
import { APP_LABEL } from '../../api/labels.js';
import { NESTED_CONTROL_PLANES } from '../../api/nested-control-plane.js';
import { minorOf, OLDEST_HOST_MINOR } from '../../api/version.js';
import { type Client, serves } from '../../kube/client.js';
import { ifFound } from '../../kube/errors.js';
import type { KubeObject } from '../../kube/objects.js';
import { type Deployment, DEPLOYMENTS, resource, SERVICE_CIDRS } from '../../kube/resources.js';

/** What clusterctl records of each provider that it installs. */
export interface ProviderRecord extends KubeObject {
  version?: string;
}

const PROVIDERS = resource<ProviderRecord>('clusterctl.cluster.x-k8s.io/v1alpha3', 'Provider');

export async function hostVersion(client: Client): Promise<string> {
  return (JSON.parse(await client.text('/version')) as { gitVersion: string }).gitVersion;
}

export const isHostTooOld = (version: string): boolean => minorOf(version) < OLDEST_HOST_MINOR;

export const servesCore = (client: Client): Promise<boolean> => serves(client, CLUSTERS);

/** The retired project of the same name has kinds of the same names, in an older version. */
export function servesRetiredProvider(client: Client): Promise<boolean> {
  return serves(client, { ...NESTED_CONTROL_PLANES, apiVersion: 'controlplane.cluster.x-k8s.io/v1alpha4' });
}

export async function providerRecord(client: Client, name: string): Promise<ProviderRecord | undefined> {
  return (await ifFound(client.list(PROVIDERS)))?.find(({ metadata }) => metadata.name === name);
}

export async function findProcess(client: Client, name: string): Promise<Deployment | undefined> {
  return (await client.list(DEPLOYMENTS, { labelSelector: { [APP_LABEL]: name } }))[0];
}

export async function findCore(client: Client): Promise<Deployment | undefined> {
  return (await client.list(DEPLOYMENTS, { labelSelector: 'cluster.x-k8s.io/provider=cluster-api' }))[0];
}

export async function publishedServiceRanges(client: Client): Promise<string[] | undefined> {
  return (await ifFound(client.get(SERVICE_CIDRS, { name: 'kubernetes' })))?.spec?.cidrs;
}

/** `capn connect` names its contexts so. */
export const TENANT_CONTEXT_PREFIX = 'capn/';

export function refuseTenantContext(context: string): void {
  if (!context.startsWith(TENANT_CONTEXT_PREFIX)) return;
  throw new Error(
    `context "${context}" is a tenant, not its host: leave that shell, unset KUBECONFIG, or pass --context`,
  );
}

export async function requireProvider(client: Client, context: string): Promise<void> {
  if (await serves(client, NESTED_CONTROL_PLANES)) return;
  refuseTenantContext(context);
  throw new Error(`the provider is not installed in context "${context}": run capn install, or choose another context`);
}

/** The Service ranges that the manager was given, if it does not read the host's. */
export function givenServiceRanges(manager: Deployment | undefined): string | undefined {
  const args = manager?.spec?.template.spec?.containers[0]?.args ?? [];
  return /--service-cidr[= ](?!auto)(\S+)/.exec(args.join(' '))?.[1];
}
