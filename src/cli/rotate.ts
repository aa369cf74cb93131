import { ConditionType } from '../api/conditions.js';
import { DEFAULT_OVERLAP_SECONDS, NESTED_CONTROL_PLANES } from '../api/nested-control-plane.js';
import type { WaitFlags } from './arguments.js';
import type { Host } from './host/host.js';
import { isSetByClass, refuseIfSetByClass } from './tenant/class-fields.js';
import { findActive } from './tenant/find.js';
import { hostTime } from './tenant/requests.js';
import { awaitCondition } from './waiting/condition.js';

const OVERLAP = 'certificates.rotation.overlapSeconds';

export interface RotateFlags extends WaitFlags {
  readonly overlap?: number;
}

export async function rotate(
  host: Host,
  name: string,
  what: 'ca' | 'encryption-key',
  flags: RotateFlags,
): Promise<void> {
  const isAuthority = what === 'ca';
  if (!isAuthority && flags.overlap !== undefined) throw new Error('--overlap is for the CA only');
  const controlPlane = await findActive(host, name);
  const { metadata, spec } = controlPlane;
  if (!isAuthority && spec.apiServer?.encryption?.enabled === false) {
    throw new Error(`${name} has no key to replace: spec.apiServer.encryption.enabled is false`);
  }
  refuseIfSetByClass(controlPlane, isAuthority ? 'certificates.rotation.after' : 'apiServer.encryption.rotateAfter');
  const ofClass = isSetByClass(controlPlane, OVERLAP) ? spec.certificates?.rotation?.overlapSeconds : undefined;
  const overlap = flags.overlap ?? ofClass;
  if (overlap !== ofClass) refuseIfSetByClass(controlPlane, OVERLAP);
  const after = await hostTime(host, metadata);
  const overlapSeconds = overlap ?? DEFAULT_OVERLAP_SECONDS;
  const request = isAuthority
    ? { certificates: { rotation: { after, overlapSeconds: overlap ?? null } } }
    : { apiServer: { encryption: { rotateAfter: after } } };
  const object = await host.client.patch(NESTED_CONTROL_PLANES, metadata, { spec: request });
  process.stdout.write(`Asked for a new ${isAuthority ? 'CA' : 'encryption key'} for ${name}\n`);
  if (!flags.wait) return;
  await awaitCondition(host, {
    kind: NESTED_CONTROL_PLANES,
    object,
    condition: isAuthority ? ConditionType.AuthoritySettled : ConditionType.EncryptionSettled,
    title: 'Rotation',
    timeoutSeconds: flags.timeout + (isAuthority ? overlapSeconds : 0),
    afterFailure: 'The rotation continues by itself once this is fixed.',
  });
  if (isAuthority)
    process.stdout.write('Kubeconfigs from before no longer work: fetch them again with capn connect.\n');
}
