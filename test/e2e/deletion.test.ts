import { expect, test } from '@jest/globals';
import { DELETION_PROTECTION_LABEL } from '../../src/api/labels.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { NAMESPACES } from '../../src/kube/resources.js';
import { expectNoErrorLogged, expectNothingLeft, objectsIn } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import { deleteNamespace, untilGone } from '../support/host.js';
import { kubectl } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import {
  asList,
  createTenant,
  generateCluster,
  patchControlPlane,
  type Tenant,
  untilCondition,
} from '../support/tenant.js';

const newNamespace = useLab('deletion');

async function newTenant(): Promise<Tenant> {
  const tenant = await createTenant({ namespace: await newNamespace(), name: 'demo', workers: 1 });
  expect((await objectsIn(tenant.namespace)).map(({ kind }) => kind)).toContain('PersistentVolume');
  return tenant;
}

async function expectNamespaceGoes({ namespace }: Tenant): Promise<void> {
  await deleteNamespace(namespace);
  await untilGone(NAMESPACES, { name: namespace }, 120);
  await expectNothingLeft(namespace);
  await expectNoErrorLogged(namespace);
}

test.concurrent('the namespace of a healthy cluster can be deleted, once that is not protected', async () => {
  const tenant = await newTenant();
  const label = (change: string) => kubectl(['label', 'cluster/demo', '-n', tenant.namespace, change]);
  const tryDeleting = () => kubectl(['delete', 'namespace', tenant.namespace, '--dry-run=server']);
  await label(`${DELETION_PROTECTION_LABEL}=true`);
  await eventually(() => expect(tryDeleting()).rejects.toThrow('is protected from deletion')).finally(() =>
    label(`${DELETION_PROTECTION_LABEL}-`),
  );
  await eventually(tryDeleting);
  await expectNamespaceGoes(tenant);
});

test.concurrent('the namespace can be deleted while etcd is down', async () => {
  const tenant = await newTenant();
  await patchControlPlane(tenant, { etcd: { image: 'registry.k8s.io/etcd:absent' } });
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Available', { status: 'False', reason: 'ImagePullFailed' });
  await expectNamespaceGoes(tenant);
});

test.concurrent('the namespace can be deleted after its Secrets', async () => {
  const tenant = await newTenant();
  await kubectl(['delete', 'secrets', '--all', '-n', tenant.namespace]);
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'CertificatesReady', { reason: 'CertificateAuthorityMissing' });
  await expectNamespaceGoes(tenant);
});

test.concurrent('kubectl delete of the whole template leaves nothing', async () => {
  const { namespace, name } = await newTenant();
  const input = asList(await generateCluster({ namespace, name, workers: 1 }));
  // Core may remove an object before kubectl gets to it.
  await kubectl(['delete', '--timeout=120s', '--ignore-not-found', '-f', '-'], { input });
  await expectNothingLeft(namespace);
  await eventually(async () => expect(await kubectl(['get', 'cluster-api', '-n', namespace, '-o=name'])).toBe(''));
  await expectNoErrorLogged(namespace);
});
