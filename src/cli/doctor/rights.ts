import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { V1ClusterRole, V1ClusterRoleBinding, V1ResourceAttributes } from '@kubernetes/client-node';
import { parseAllDocuments } from 'yaml';
import { MANAGER_APP } from '../../api/names.js';
import type { Client } from '../../kube/client.js';
import type { KubeObject, Stored, Wire } from '../../kube/objects.js';
import { resource } from '../../kube/resources.js';
import { type Check, failed, ok, warning } from '../checks/check.js';
import type { Host } from '../host/host.js';
import { findProcess } from '../host/installation.js';
import { packageRoot } from '../local-files.js';

interface Review extends KubeObject {
  spec: { user?: string; groups?: string[]; resourceAttributes: V1ResourceAttributes };
  status?: { allowed: boolean };
}

const AUTHORIZATION = 'authorization.k8s.io/v1';
const OWN_REVIEWS = resource<Review>(AUTHORIZATION, 'SelfSubjectAccessReview');
const REVIEWS = resource<Review>(AUTHORIZATION, 'SubjectAccessReview');

const NEEDS: readonly (Wire<V1ResourceAttributes> & { readonly command: string })[] = [
  { command: 'create', verb: 'create', group: 'cluster.x-k8s.io', resource: 'clusters' },
  { command: 'create', verb: 'create', group: 'controlplane.cluster.x-k8s.io', resource: 'nestedcontrolplanes' },
  { command: 'delete', verb: 'delete', group: 'cluster.x-k8s.io', resource: 'clusters' },
  { command: 'connect', verb: 'get', resource: 'secrets' },
  { command: 'connect', verb: 'list', resource: 'pods' },
  { command: 'connect', verb: 'get', resource: 'pods', subresource: 'portforward' },
  { command: 'connect', verb: 'create', resource: 'pods', subresource: 'portforward' },
];

const describe = ({ verb, resource, subresource }: V1ResourceAttributes): string =>
  `${verb} ${resource}${subresource ? `/${subresource}` : ''}`;

async function refused<Spec extends Review['spec']>(client: Client, specs: readonly Spec[]): Promise<Spec[]> {
  const answers = await Promise.all(
    specs.map((spec) => client.create(spec.user ? REVIEWS : OWN_REVIEWS, { metadata: { name: '' }, spec })),
  );
  return specs.filter((_, index) => !answers[index]?.status?.allowed);
}

export async function ownRightsCheck({ client, namespace }: Host): Promise<Check> {
  const name = 'Your rights';
  const specs = NEEDS.map((need) => ({ resourceAttributes: { ...need, namespace } }));
  const lacking = (await refused(client, specs)).map(
    ({ resourceAttributes: need }) => `${describe(need)} (for capn ${need.command})`,
  );
  return lacking.length === 0
    ? ok(name, `you may create, connect to and delete tenants in namespace ${namespace}`)
    : warning(
        name,
        `in namespace ${namespace} you may not ${lacking.join(', ')}`,
        "Ask the host's administrator for these rights",
      );
}

/** Each request that our cluster-wide roles should allow, read from the files that a release is made from. */
function providerNeeds(namespace: string): Review['spec'][] {
  const folder = join(packageRoot(), 'config/rbac');
  const objects = readdirSync(folder)
    .flatMap((file) => parseAllDocuments(readFileSync(join(folder, file), 'utf8')))
    .map((document) => document.toJS() as Stored<V1ClusterRole> & Stored<V1ClusterRoleBinding>);
  const groups = ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${namespace}`];
  return objects
    .filter(({ kind }) => kind === 'ClusterRoleBinding')
    .flatMap(({ roleRef, subjects }) => {
      const user = `system:serviceaccount:${namespace}:${subjects?.[0]?.name}`;
      const role = objects.find(({ kind, metadata }) => kind === 'ClusterRole' && metadata.name === roleRef.name);
      return (role?.rules ?? []).flatMap(
        ({ apiGroups: [group] = [], resources = [], resourceNames: [name] = [], verbs }) =>
          resources.flatMap((path) => {
            const [resource, subresource] = path.split('/');
            return verbs.map((verb) => ({
              user,
              groups,
              resourceAttributes: { group, resource, subresource, name, verb },
            }));
          }),
      );
    });
}

export async function providerRightsCheck({ client }: Host): Promise<Check[]> {
  const name = "The provider's rights";
  const namespace = (await findProcess(client, MANAGER_APP))?.metadata.namespace;
  if (!namespace) return [];
  const lacking = (await refused(client, providerNeeds(namespace))).map(
    ({ user = '', resourceAttributes }) => `${user.split(':').at(-1)} may not ${describe(resourceAttributes)}`,
  );
  if (lacking.length === 0) return [ok(name, 'the manager and the syncer have all that they need')];
  const detail = lacking.slice(0, 5).join('; ') + (lacking.length > 5 ? `; and ${lacking.length - 5} more` : '');
  return [failed(name, detail, 'Reinstall its roles: clusterctl delete --infrastructure nested, then capn install')];
}
