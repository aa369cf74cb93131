import { ConditionType, Fault, Progress } from '../../../api/conditions.js';
import {
  READ_AT_START_ANNOTATION,
  ROTATION_STARTED_ANNOTATION,
  ROTATION_STEP_ANNOTATION,
} from '../../../api/labels.js';
import { secretName } from '../../../api/names.js';
import { DEFAULT_OVERLAP_SECONDS } from '../../../api/nested-control-plane.js';
import { controllerOf, encodeSecretData } from '../../../kube/objects.js';
import { advance, type AuthorityBundle, stageOf } from '../../../pki/ca-rotation.js';
import { NotReadyError } from '../../conditions.js';
import { AUTHORITY_SECONDS } from '../../identities.js';
import { lookUp, patchIfUnchanged, recordOwnerEvent } from '../../owned.js';
import type { ControlPlaneState } from '../components/reconcile.js';
import type { ComponentState } from '../components/workloads.js';
import type { Scope } from '../scope.js';
import { LINEAGE_KEYS, lineageIn } from './authorities.js';

const { AuthoritySettled } = ConditionType;

const STAGE_MESSAGES = {
  Trusting: 'A new CA is trusted beside the old one',
  Signing: 'The new CA signs, and the old one is still trusted',
  Settled: 'The old CA is no longer trusted',
};

function runsTemplate({ workload, pods, rolledOut }: ComponentState): boolean {
  const wanted = workload?.spec?.template.metadata?.annotations?.[READ_AT_START_ANNOTATION];
  return rolledOut && pods.every(({ metadata }) => metadata.annotations?.[READ_AT_START_ANNOTATION] === wanted);
}

/**
 * Takes the cluster CA one stage on, once every component runs with `inUse`. Each stage is one write to the CA's
 * Secret, which holds the whole state. Returns when there will next be something to do, in milliseconds.
 */
export async function rotateAuthority(
  { context, desired, conditions }: Scope,
  inUse: AuthorityBundle,
  { apiServer, clients, isApplied }: ControlPlaneState,
): Promise<number | undefined> {
  const { after = '', overlapSeconds = DEFAULT_OVERLAP_SECONDS } = desired.spec.certificates?.rotation ?? {};
  const name = secretName(desired.cluster, 'ca');
  const { secrets } = context.caches;
  const { namespace } = desired;
  const secret = after ? await lookUp(context, secrets, namespace, name) : secrets.get({ namespace, name });
  if (!secret) return undefined;
  const { annotations = {}, creationTimestamp = '' } = secret.metadata;
  const now = context.now();
  const request = Date.parse(after);
  const isRequested = request > Date.parse(annotations[ROTATION_STARTED_ANNOTATION] ?? creationTimestamp);
  const isDue = isRequested && request <= now.getTime();
  if (controllerOf(secret)?.uid !== desired.reference.uid) {
    const message = `Secret ${name} is your own CA, which the provider never changes: replace it yourself, and remove spec.certificates.rotation`;
    if (isDue) throw new NotReadyError(Fault.InvalidSetting, message);
    return undefined;
  }

  const stage = stageOf(inUse);
  const waitFor = (what: string, until?: number): number | undefined => {
    conditions.set(AuthoritySettled, {
      reason: Progress.Rotating,
      message: `${STAGE_MESSAGES[stage]}: waiting for ${what}`,
    });
    return until;
  };
  const isEverywhere = isApplied && [apiServer, ...clients].every(runsTemplate);
  const isUnderWay = annotations[ROTATION_STEP_ANNOTATION] !== undefined;
  if (!isUnderWay && !isDue) return isRequested ? request : undefined;
  if (isUnderWay && (!isEverywhere || lineageIn(secret).cert !== inUse.cert)) return waitFor('the pods to restart');

  const overlapEnd = Date.parse(annotations[ROTATION_STEP_ANNOTATION] ?? '') + overlapSeconds * 1000;
  if (stage === 'Signing' && now.getTime() < overlapEnd)
    return waitFor(`the overlap to end at ${new Date(overlapEnd).toISOString()}`, overlapEnd);
  const write = (changes: object, data?: object): Promise<unknown> =>
    patchIfUnchanged(context, secrets, secret, { metadata: { annotations: changes }, data });
  if (isUnderWay && stage === 'Settled') {
    await write({ [ROTATION_STEP_ANNOTATION]: null });
    return isDue ? waitFor('the next rotation') : undefined;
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
  const message = STAGE_MESSAGES[stageOf(next)];
  await recordOwnerEvent(context, desired, 'CertificateAuthorityRotating', message);
  conditions.set(AuthoritySettled, { reason: Progress.Rotating, message });
  return undefined;
}
