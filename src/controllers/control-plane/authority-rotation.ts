import { Fault, type Obstacle, Progress } from '../../api/conditions.js';
import { READ_AT_START_ANNOTATION, ROTATION_STEP_ANNOTATION, ROTATION_STARTED_ANNOTATION } from '../../api/labels.js';
import { secretName } from '../../api/names.js';
import { DEFAULT_OVERLAP_SECONDS } from '../../api/nested-control-plane.js';
import { controllerOf } from '../../kube/objects.js';
import { SECRETS } from '../../kube/resources.js';
import { encodeSecretData } from '../../kube/secret-data.js';
import { advance, type Lineage, stageOf } from '../../pki/succession.js';
import type { Context } from '../context.js';
import { AUTHORITY_SECONDS } from '../identities.js';
import { tell } from '../owned.js';
import { LINEAGE_KEYS, lineageIn } from './authorities.js';
import type { Blueprint } from './blueprint.js';
import type { Components } from './components.js';
import type { Observed } from './workloads.js';

export interface Rotation {
  readonly obstacle?: Obstacle;
  /** When there will next be something to do. */
  readonly dueAt?: number;
}

const NEWS = {
  Trusting: 'A new CA is trusted beside the old one',
  Signing: 'The new CA signs, and the old one is still trusted',
  Settled: 'The old CA is no longer trusted',
};

function runsTemplate({ workload, pods, rolledOut }: Observed): boolean {
  const wanted = workload?.spec?.template.metadata?.annotations?.[READ_AT_START_ANNOTATION];
  return rolledOut && pods.every(({ metadata }) => metadata.annotations?.[READ_AT_START_ANNOTATION] === wanted);
}

/**
 * Takes the cluster CA one stage on, once every component runs with `inUse`. Each stage is one write to the CA's
 * Secret, which holds the whole state.
 */
export async function rotateAuthority(
  context: Context,
  blueprint: Blueprint,
  inUse: Lineage,
  components: Components,
): Promise<Rotation> {
  const { after = '', overlapSeconds = DEFAULT_OVERLAP_SECONDS } = blueprint.spec.certificates?.rotation ?? {};
  const name = secretName(blueprint.cluster, 'ca');
  const secret =
    context.caches.secrets.get({ namespace: blueprint.namespace, name }) ??
    (after ? await context.host.get(SECRETS, { namespace: blueprint.namespace, name }) : undefined);
  if (!secret) return {};
  const { annotations = {}, creationTimestamp = '' } = secret.metadata;
  const now = context.now();
  const request = Date.parse(after);
  const isRequested = request > Date.parse(annotations[ROTATION_STARTED_ANNOTATION] ?? creationTimestamp);
  const isDue = isRequested && request <= now.getTime();
  if (controllerOf(secret)?.uid !== blueprint.reference.uid) {
    const message = `Secret ${name} is your own CA, which the provider never changes: replace it yourself, and remove spec.certificates.rotation`;
    return isDue ? { obstacle: { reason: Fault.InvalidSetting, message } } : {};
  }

  const stage = stageOf(inUse);
  const waiting = (what: string): Obstacle => ({
    reason: Progress.Rotating,
    message: `${NEWS[stage]}: waiting for ${what}`,
  });
  const { apiServer, controllerManager, scheduler, isApplied } = components;
  const isEverywhere =
    isApplied && [apiServer, controllerManager, scheduler].every((part) => !part || runsTemplate(part));
  const isUnderWay = annotations[ROTATION_STEP_ANNOTATION] !== undefined;
  if (!isUnderWay && !isDue) return { dueAt: isRequested ? request : undefined };
  if (isUnderWay && (!isEverywhere || lineageIn(secret).cert !== inUse.cert))
    return { obstacle: waiting('the pods to restart') };

  const overlapEnd = Date.parse(annotations[ROTATION_STEP_ANNOTATION] ?? '') + overlapSeconds * 1000;
  if (stage === 'Signing' && now.getTime() < overlapEnd) {
    return { obstacle: waiting(`the overlap to end at ${new Date(overlapEnd).toISOString()}`), dueAt: overlapEnd };
  }
  const write = async (marks: object, data?: object): Promise<void> => {
    const metadata = { resourceVersion: secret.metadata.resourceVersion, annotations: marks };
    context.caches.secrets.remember(await context.host.patch(SECRETS, secret.metadata, { metadata, data }));
  };
  if (isUnderWay && stage === 'Settled') {
    await write({ [ROTATION_STEP_ANNOTATION]: null });
    return isDue ? { obstacle: waiting('the next rotation') } : {};
  }
  const next = advance(inUse, { now, lifetimeSeconds: AUTHORITY_SECONDS });
  const texts = {
    'tls.crt': next.cert,
    'tls.key': next.key,
    [LINEAGE_KEYS.nextKey]: next.nextKey,
    [LINEAGE_KEYS.chain]: next.chain,
  };
  const data = Object.fromEntries(Object.entries(encodeSecretData(texts)).map(([key, value]) => [key, value || null]));
  const started = stage === 'Settled' && { [ROTATION_STARTED_ANNOTATION]: now.toISOString() };
  await write({ [ROTATION_STEP_ANNOTATION]: now.toISOString(), ...started }, data);
  const message = NEWS[stageOf(next)];
  await tell(context, blueprint, 'CertificateAuthorityRotating', message);
  return { obstacle: { reason: Progress.Rotating, message } };
}
