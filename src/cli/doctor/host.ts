import { SERVICE_NAME_LABEL } from '../../api/labels.js';
import { MANAGER_APP } from '../../api/names.js';
import { OLDEST_HOST_MINOR } from '../../api/version.js';
import type { Client } from '../../kube/client.js';
import { hasCode, messageOf } from '../../kube/errors.js';
import { ENDPOINT_SLICES, type Service, SERVICES, STORAGE_CLASSES } from '../../kube/resources.js';
import { isDefaultClass } from '../../kube/storage-classes.js';
import { attempt, type Check, failed, ok, warning } from '../checks/check.js';
import { processChecks } from '../checks/processes.js';
import type { Host } from '../host/host.js';
import * as installation from '../host/installation.js';
import { PROVIDER_VERSION } from '../install/repository.js';
import { manualPage } from '../local-files.js';
import { counted } from '../output.js';
import { ownRightsCheck, providerRightsCheck } from './rights.js';

const DNS_NAMESPACES = ['kube-system', 'openshift-dns'];

async function kubernetesCheck({ client, context, server }: Host): Promise<Check> {
  const name = 'Host';
  try {
    // Anyone may read the version, so that would not try the credentials.
    await client.text('/api');
    const version = await installation.hostVersion(client);
    const detail = `Kubernetes ${version} in context ${context}`;
    return installation.isHostTooOld(version)
      ? failed(name, `${detail} is too old for Cluster API`, `Upgrade the host to 1.${OLDEST_HOST_MINOR} or later`)
      : ok(name, detail);
  } catch (error) {
    const fix = hasCode(error, 401, 403)
      ? 'Log in to the host again'
      : 'Check --context, --kubeconfig and your network';
    return failed(name, `${server} in context ${context}: ${messageOf(error)}`, fix, 'Unreachable');
  }
}

async function versionChecks(client: Client): Promise<Check[]> {
  const name = 'Versions';
  if (await installation.servesRetiredProvider(client)) {
    return [failed(name, 'the host has the retired provider of this name', `Follow ${manualPage('how-to/migrating')}`)];
  }
  if (!(await installation.servesCore(client)) && (await installation.findCore(client))) {
    return [failed(name, "the host's Cluster API does not serve v1beta2", 'Upgrade it: clusterctl upgrade plan')];
  }
  const [core, ours] = await Promise.all(
    ['cluster-api', 'infrastructure-nested'].map((one) => installation.providerRecord(client, one)),
  );
  if (!ours) return [];
  const detail = `Cluster API ${core?.version}, provider ${ours.version}, capn ${PROVIDER_VERSION}`;
  return [ours.version === PROVIDER_VERSION ? ok(name, detail) : warning(name, detail, `Use capn ${ours.version}`)];
}

/** @param wanted Default: the host's default class. */
export async function storageCheck(client: Client, wanted?: string): Promise<Check> {
  const name = 'Storage';
  const classes = await client.list(STORAGE_CLASSES);
  const found = classes.find((one) => (wanted ? one.metadata.name === wanted : isDefaultClass(one)));
  if (found) return ok(name, `etcd gets its volume from StorageClass ${found.metadata.name}`);
  const detail = wanted ? `the host has no StorageClass "${wanted}"` : 'the host has no default StorageClass';
  const names = classes.map(({ metadata }) => metadata.name).join(', ');
  const fix = names
    ? `Give capn create one of these in --storage-class${wanted ? '' : ', or mark one as the default'}: ${names}`
    : 'Install a volume provisioner on the host';
  return failed(name, detail, fix);
}

export async function readyEndpoints(client: Client, { metadata }: Service): Promise<number> {
  const selector = { [SERVICE_NAME_LABEL]: metadata.name };
  const slices = await client.list(ENDPOINT_SLICES, { namespace: metadata.namespace, labelSelector: selector });
  const ready = slices
    .flatMap(({ endpoints }) => endpoints ?? [])
    .filter(({ conditions }) => conditions?.ready !== false);
  // A pod has an endpoint for each IP family.
  return new Set(ready.map(({ targetRef, addresses }) => targetRef?.uid ?? addresses[0])).size;
}

export async function dnsCheck(client: Client): Promise<Check> {
  const name = "The host's DNS";
  const services = await Promise.all(DNS_NAMESPACES.map((namespace) => client.list(SERVICES, { namespace })));
  const service = services.flat().find(({ spec }) => spec?.ports?.some(({ port }) => port === 53));
  if (!service) {
    return warning(name, 'kube-system has no Service on port 53', 'Make sure that pods can resolve Service names');
  }
  const { namespace, name: serviceName } = service.metadata;
  const count = await readyEndpoints(client, service);
  return count > 0
    ? ok(name, `Service ${namespace}/${serviceName} has ${counted(count, 'ready endpoint')}`)
    : failed(
        name,
        `Service ${namespace}/${serviceName} has no ready endpoint, so Cluster API cannot find any tenant`,
        `Start the host's DNS server: kubectl -n ${namespace} get pods`,
      );
}

async function serviceRangeCheck(client: Client): Promise<Check> {
  const name = 'Service range';
  const given = installation.givenServiceRanges(await installation.findProcess(client, MANAGER_APP));
  const published = (await installation.publishedServiceRanges(client))?.join(',');
  const fix =
    "clusterctl delete --infrastructure nested, then capn install with --service-cidr set to the host's --service-cluster-ip-range";
  if (given && published && given !== published) {
    return warning(name, `the manager was given ${given}, but the host publishes ${published}`, fix);
  }
  const range = given ?? published;
  return range
    ? ok(name, range)
    : failed(name, 'the host does not publish its Service range, and the manager has no --service-cidr', fix);
}

export async function checkHost(host: Host): Promise<Check[]> {
  const { client } = host;
  installation.refuseTenantContext(host.context);
  const kubernetes = await kubernetesCheck(host);
  if (kubernetes.reason === 'Unreachable') return [kubernetes];
  const checks = await Promise.all([
    attempt('Versions', () => versionChecks(client)),
    processChecks(client),
    attempt('Storage', () => storageCheck(client)),
    attempt("The host's DNS", () => dnsCheck(client)),
    attempt('Service range', () => serviceRangeCheck(client)),
    attempt("The provider's rights", () => providerRightsCheck(host)),
    attempt('Your rights', () => ownRightsCheck(host)),
  ]);
  return [kubernetes, ...checks.flat()];
}
