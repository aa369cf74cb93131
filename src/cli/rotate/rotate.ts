import { ConditionType } from '../../api/conditions.js';
import { DOMAIN } from '../../api/labels.js';
import { DEFAULT_OVERLAP_SECONDS, NESTED_CONTROL_PLANES } from '../../api/nested-control-plane.js';
import { sleep } from '../../kube/clock.js';
import type { ObjectName } from '../../kube/objects.js';
import type { WaitFlags } from '../backup/backup.js';
import type { Host } from '../host/host.js';
import { findActive } from '../tenant/find.js';
import { awaitCondition } from '../waiting/condition.js';

export type Rotated = 'ca' | 'encryption-key';

export interface RotateFlags extends WaitFlags {
  readonly overlap?: number;
}

/** By the host's clock, which dates the keys. On a slow clock of ours the request would seem older than they are. */
async function hostTime({ client }: Host, name: ObjectName): Promise<string> {
  const patch = { metadata: { annotations: { [`${DOMAIN}/clock`]: 'read' } } };
  const { metadata } = await client.patch(NESTED_CONTROL_PLANES, name, patch, { dryRun: true });
  const { managedFields = [] } = metadata as { managedFields?: { time?: string }[] };
  const latest = Math.max(...managedFields.map(({ time }) => Date.parse(time ?? '') || 0));
  // It has only whole seconds. This is the next, once it has come.
  await sleep(1000);
  return new Date(latest + 1000).toISOString();
}

export async function rotate(host: Host, name: string, what: Rotated, flags: RotateFlags): Promise<void> {
  const isAuthority = what === 'ca';
  if (!isAuthority && flags.overlap !== undefined) throw new Error('--overlap is for the CA only');
  const { metadata, spec } = await findActive(host, name);
  if (!isAuthority && spec.apiServer?.encryption?.enabled === false) {
    throw new Error(`${name} has no key to replace: spec.apiServer.encryption.enabled is false`);
  }
  const after = await hostTime(host, metadata);
  const overlapSeconds = flags.overlap ?? DEFAULT_OVERLAP_SECONDS;
  const request = isAuthority
    ? { certificates: { rotation: { after, overlapSeconds: flags.overlap ?? null } } }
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
    afterFailure: 'The rotation goes on by itself once this is mended.',
  });
  if (isAuthority) process.stdout.write('Kubeconfigs from before no longer work: fetch them again.\n');
}
