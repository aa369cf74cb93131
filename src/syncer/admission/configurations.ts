import { WEBHOOK_NAME } from '../../protocol/webhooks.js';
import type { Client, JsonPatch } from '../../kube/client.js';
import { digest } from '../../kube/digest.js';
import { ifFound } from '../../kube/errors.js';
import type { KubeObject, ObjectName, Resource } from '../../kube/objects.js';
import { resource } from '../../kube/resources.js';
import { EXEMPTION_NAME } from './exemption.js';

/** A webhook, or the spec of a policy. */
interface Rule {
  readonly matchConditions?: readonly { readonly name: string; readonly expression: string }[];
  readonly failurePolicy?: string;
  readonly clientConfig?: { readonly service?: ObjectName };
}

type Stored = KubeObject & { readonly webhooks?: readonly Rule[]; readonly spec?: Rule };

/** The little that we keep of a webhook configuration or an admission policy, which may be large. */
export interface AdmissionConfiguration {
  readonly kind: Resource;
  readonly metadata: KubeObject['metadata'];
  /** The Services of its webhooks that fail closed. */
  readonly services: readonly ObjectName[];
  readonly rules: readonly {
    readonly path: string;
    readonly hasConditions: boolean;
    readonly exemption?: { readonly index: number; readonly digest: string };
  }[];
}

const kindOf = (kind: string, plural: string): Resource<Stored> =>
  resource<Stored>('admissionregistration.k8s.io/v1', kind, plural);

// Policies come first: one can refuse a change to a webhook configuration, and nothing can refuse a change to a policy.
const KINDS = [
  kindOf('ValidatingAdmissionPolicy', 'validatingadmissionpolicies'),
  kindOf('MutatingAdmissionPolicy', 'mutatingadmissionpolicies'),
  kindOf('MutatingWebhookConfiguration', 'mutatingwebhookconfigurations'),
  kindOf('ValidatingWebhookConfiguration', 'validatingwebhookconfigurations'),
];

function summarize(kind: Resource, { metadata, webhooks = [], spec }: Stored): AdmissionConfiguration {
  const rule = (path: string, { matchConditions = [] }: Rule): AdmissionConfiguration['rules'][number] => {
    const index = matchConditions.findIndex(({ name }) => name === EXEMPTION_NAME);
    const exemption = index < 0 ? undefined : { index, digest: digest(matchConditions[index]?.expression) };
    return { path: `${path}/matchConditions`, hasConditions: matchConditions.length > 0, exemption };
  };
  return {
    kind,
    metadata: { name: metadata.name, uid: metadata.uid, resourceVersion: metadata.resourceVersion },
    services: webhooks.flatMap(({ failurePolicy, clientConfig: { service } = {} }) =>
      service && failurePolicy !== 'Ignore' ? { namespace: service.namespace, name: service.name } : [],
    ),
    rules: spec ? [rule('/spec', spec)] : webhooks.map((webhook, index) => rule(`/webhooks/${index}`, webhook)),
  };
}

/** The tenant's own, in the order in which to exempt from them. */
export async function listConfigurations(api: Client): Promise<AdmissionConfiguration[]> {
  // Not every version serves every kind.
  const lists = await Promise.all(KINDS.map((kind) => ifFound(api.collect(kind, (one) => summarize(kind, one)))));
  return lists.flatMap((found = []) => found).filter(({ metadata }) => metadata.name !== WEBHOOK_NAME);
}

/** Gives each of its rules the exemption, or with none takes that away. Returns whether that took a write. */
export async function setExemption(
  api: Client,
  { kind, metadata, rules }: AdmissionConfiguration,
  expression: string | undefined,
): Promise<boolean> {
  const value = { name: EXEMPTION_NAME, expression };
  const changes = rules.flatMap(({ path, hasConditions, exemption }): JsonPatch => {
    if (!expression) return exemption ? [{ op: 'remove', path: `${path}/${exemption.index}` }] : [];
    if (!exemption)
      return [hasConditions ? { op: 'add', path: `${path}/-`, value } : { op: 'add', path, value: [value] }];
    return exemption.digest === digest(expression)
      ? []
      : [{ op: 'replace', path: `${path}/${exemption.index}`, value }];
  });
  if (changes.length === 0) return false;
  const unchanged = { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion };
  await api.patch(kind, metadata, [unchanged, ...changes]);
  return true;
}
