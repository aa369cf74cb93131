import { expect, test } from '@jest/globals';
import { CLUSTERS } from '../../../src/api/cluster-api.js';
import { secretText } from '../../../src/kube/objects.js';
import { kubectl } from '../../support/shell.js';
import { secretOf, type Tenant, untilCondition } from '../../support/tenant.js';

export function coreDns(tenant: () => Tenant): void {
  test.concurrent('Cluster API verifies TLS, by a name that resolves from its own namespace', async () => {
    const { namespace, name } = tenant();
    const kubeconfig = secretText(await secretOf(tenant(), 'kubeconfig'), 'value');
    expect(kubeconfig).toContain('certificate-authority-data');
    expect(kubeconfig).not.toContain('insecure-skip-tls-verify');
    expect(kubeconfig).toContain(`https://${name}-apiserver.${namespace}.svc:6443`);
    await untilCondition(CLUSTERS, tenant(), 'RemoteConnectionProbe');
    const log = await kubectl(['logs', '-n', 'capi-system', 'deployment/capi-controller-manager', '--tail=-1']);
    const ours = log.split('\n').filter((line) => line.includes(namespace));
    expect(ours).not.toEqual([]);
    expect(ours.filter((line) => /no such host|server misbehaving|lookup |x509/.test(line))).toEqual([]);
  });
}
