import { ConditionType, Progress } from '../../api/conditions.js';
import { findCondition } from '../../kube/conditions.js';
import { messageOf } from '../../kube/errors.js';
import { conditionCheck } from '../checks/advice.js';
import { type Check, failed, ok, warning } from '../checks/check.js';
import type { Host } from '../host/host.js';
import { openExposed, readLogin } from '../tenant/access.js';
import type { FoundTenant } from '../tenant/find.js';

const NAME = 'Exposure';
// A cloud takes a minute or two for a load balancer.
const ADDRESS_GRACE_MILLISECONDS = 180_000;

export async function exposureChecks(host: Host, tenant: FoundTenant): Promise<Check[]> {
  const endpoint = findCondition(tenant.controlPlane, ConditionType.EndpointReady);
  if (endpoint?.reason === Progress.WaitingForAddress) {
    const fix = 'If this lasts, check that the host has a controller for this spec.exposure.type, or choose NodePort';
    const isLate = Date.now() - Date.parse(endpoint.lastTransitionTime) > ADDRESS_GRACE_MILLISECONDS;
    return [isLate ? failed(NAME, endpoint.message, fix, endpoint.reason) : warning(NAME, endpoint.message, fix)];
  }
  if (endpoint?.status !== 'True') return [conditionCheck(NAME, endpoint, '')];
  const login = await readLogin(host, tenant, 'kubeconfig-external');
  if (!login) return [];
  try {
    (await openExposed(login)).close();
    return [ok(NAME, `${login.server} answers from here, with TLS verified`)];
  } catch (error) {
    const detail = messageOf(error);
    if (detail.includes('altnames')) {
      const fix =
        'The manager adds the name once it runs and the Cluster is not paused. Put any other in spec.apiServer.certSANs.';
      return [failed(NAME, detail, fix)];
    }
    return /certificate|Unauthorized/.test(detail)
      ? [failed(NAME, detail, 'A proxy or load balancer terminates TLS. Set it to pass TLS through to the API server.')]
      : [warning(NAME, detail, 'Check DNS and firewalls. Meanwhile capn connect forwards a port.')];
  }
}
