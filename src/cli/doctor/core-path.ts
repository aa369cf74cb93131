import { X509Certificate } from 'node:crypto';
import { API_PORT, apiServerName, apiServerUrl, secretName, serviceHost } from '../../api/names.js';
import { findCondition } from '../../kube/conditions.js';
import { hasCode, messageOf } from '../../kube/errors.js';
import { NAMESPACES, NETWORK_POLICIES, type Pod, SERVICES } from '../../kube/resources.js';
import { expiryOf } from '../../pki/inspect.js';
import { pemBlocks } from '../../pki/pem.js';
import { attempt, type Check, failed, ok, waiting, warning } from '../checks/check.js';
import type { Host } from '../host/host.js';
import { findCore } from '../host/installation.js';
import { counted } from '../output.js';
import { type Login, openForwarded, readLogin, readyApiServers, type TenantConnection } from '../tenant/access.js';
import type { FoundTenant, TenantName } from '../tenant/find.js';
import { dnsCheck, readyEndpoints } from './host.js';
import { blockingPolicies } from './network-policies.js';

// Each step that Cluster API takes to a tenant: its Secret, DNS, the Service, the network, then TLS.

const KUBECONFIG = "Cluster API's kubeconfig";
const NETWORK = "Cluster API's network path";
const API = 'API';

function certificateProblem({ identity, caCert }: Login): string | undefined {
  const certificate = new X509Certificate(identity.cert);
  const signers = pemBlocks(caCert, ['CERTIFICATE']).map((block) => new X509Certificate(block));
  if (!signers.some(({ publicKey }) => certificate.verify(publicKey))) return "is not signed by the tenant's CA";
  return expiryOf(identity.cert) < new Date() ? `expired on ${certificate.validTo}` : undefined;
}

const rewriteAdvice = ({ namespace, name }: TenantName): string =>
  `The manager writes it again once it runs and the Cluster is not paused. If it does not: kubectl -n ${namespace} delete secret ${secretName(name, 'kubeconfig')}`;

function kubeconfigCheck(tenant: TenantName, login: Login | undefined): Check {
  const secret = `Secret ${secretName(tenant.name, 'kubeconfig')}`;
  const fail = (detail: string): Check => failed(KUBECONFIG, detail, rewriteAdvice(tenant));
  if (!login) return fail(`${secret} does not exist`);
  const expected = apiServerUrl(tenant.name, tenant.namespace);
  if (login.server !== expected) {
    const isBare = new URL(login.server).hostname === apiServerName(tenant.name);
    const why = isBare ? "a bare Service name, which does not resolve from Cluster API's namespace" : 'not the Service';
    return fail(`${secret} points at ${login.server}, ${why}. It should be ${expected}`);
  }
  const problem = certificateProblem(login);
  return problem
    ? fail(`the client certificate in ${secret} ${problem}`)
    : ok(KUBECONFIG, `${secret} points at ${expected}`);
}

async function networkCheck({ client }: Host, { namespace, name }: TenantName, pod: Pod): Promise<Check> {
  const serviceName = apiServerName(name);
  const service = await client.get(SERVICES, { namespace, name: serviceName });
  if (!service) {
    return failed(
      NETWORK,
      `Service ${serviceName} does not exist`,
      'Check that the manager runs and the Cluster is not paused: it then creates the Service',
    );
  }
  const count = await readyEndpoints(client, service);
  if (count === 0) {
    const fix = `Compare its selector with the labels of Pod ${pod.metadata.name}`;
    return failed(NETWORK, `Service ${serviceName} leads to no ready pod`, fix);
  }
  const core = await findCore(client);
  const coreNamespace = core?.metadata.namespace;
  const blocking = coreNamespace
    ? blockingPolicies(await client.list(NETWORK_POLICIES, { namespace }), {
        from: {
          labels: core.spec?.template.metadata?.labels,
          namespaceLabels: (await client.get(NAMESPACES, { name: coreNamespace }))?.metadata.labels,
          sameNamespace: coreNamespace === namespace,
        },
        to: { labels: pod.metadata.labels, port: API_PORT, portName: 'https' },
      })
    : [];
  return blocking.length > 0
    ? warning(
        NETWORK,
        `NetworkPolicy ${blocking.join(', ')} blocks connections from namespace ${coreNamespace}, on a host that enforces policies`,
        `Add a NetworkPolicy in ${namespace} that lets ${coreNamespace} and the provider's namespaces reach port ${API_PORT}`,
      )
    : ok(NETWORK, `${serviceHost(serviceName, namespace)} has ${counted(count, 'ready endpoint')}`);
}

/** Cluster API's own probe, which is the only check made from its place in the network. */
function probeCheck({ cluster, infrastructure }: FoundTenant): Check {
  const name = "Cluster API's connection";
  const probe = findCondition(cluster, 'RemoteConnectionProbe');
  if (probe?.status === 'True') return ok(name, 'its last probe of the tenant succeeded');
  if (!probe || probe.status === 'Unknown' || !infrastructure?.status?.initialization?.provisioned) {
    return waiting(name, 'it has not connected yet');
  }
  const fix =
    "Fix what has failed above. Otherwise check that capi-system may reach the host's DNS and this Service, and read: kubectl -n capi-system logs deployment/capi-controller-manager";
  return failed(name, probe.message || probe.reason, fix, 'ProbeFailed');
}

/** The caller closes the connection. It is there only if Cluster API's own credentials work. */
export async function corePathChecks(
  host: Host,
  tenant: FoundTenant,
): Promise<{ checks: Check[]; access?: TenantConnection }> {
  let login: Login | undefined;
  let access: TenantConnection | undefined;
  const checks = await attempt(KUBECONFIG, async () => {
    login = await readLogin(host, tenant, 'kubeconfig');
    return kubeconfigCheck(tenant, login);
  });
  const dns = await attempt("The host's DNS", () => dnsCheck(host.client));
  const rest = await attempt(API, async () => {
    const [pod] = await readyApiServers(host, tenant);
    if (!pod) return waiting(API, 'no API server pod is ready');
    const network = await attempt(NETWORK, () => networkCheck(host, tenant, pod));
    if (!login) return network;
    try {
      access = await openForwarded(host, tenant, login);
      return [...network, ok(API, "it accepts Cluster API's certificate, and its own verifies")];
    } catch (error) {
      const detail = messageOf(error);
      if (detail.includes('pods/portforward')) return [...network, warning(API, `not checked: ${detail}`)];
      const cause = hasCode(error, 401) ? "it rejects Cluster API's client certificate" : detail;
      return [...network, failed(API, cause, rewriteAdvice(tenant))];
    }
  });
  return { checks: [...checks, ...dns, ...rest, probeCheck(tenant)], access };
}
