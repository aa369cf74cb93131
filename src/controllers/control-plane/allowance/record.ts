import type { Exposure } from '../../../api/exposure.js';
import { DOMAIN } from '../../../api/labels.js';
import type { NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import { canonicalJson } from '../../../kube/digest.js';
import { jsonOrNone } from '../../../kube/lenient-json.js';
import { STATEFUL_SETS, type StatefulSet } from '../../../kube/resources.js';
import type { Context } from '../../context.js';

// On etcd's StatefulSet, which lasts through a sleep and a restore. No setting reaches its annotations, and
// whoever can write it can run any pod in this namespace already.
const ACCEPTED_ANNOTATION = `${DOMAIN}/accepted-settings`;

// An object's annotations may come to 256 KiB. There must always be a record, since a control plane with none is
// mistaken for one from before the bounds.
export const LONGEST_POD_SETTINGS_BYTES = 180_000;
export const LONGEST_EXPOSURE_BYTES = 40_000;
const LONGEST_RECORD_BYTES = 255_000;
const MOST_EXEMPTIONS = 1000;

/** The settings that a control plane was last allowed to run with. */
export interface AcceptedSettings {
  /** Left out for one from before the bounds whose settings are too long. What runs then stands in for them. */
  readonly pods?: NestedControlPlaneSpec;
  readonly exposure?: Exposure;
  /** What it had before allowances bounded it, and no allowance has given since. */
  readonly exempt: readonly string[];
  /** Another namespace had its hostname first, so it has that only while an allowance gives it. */
  readonly sharesHostname?: boolean;
}

export function readAccepted(etcd: StatefulSet | undefined): AcceptedSettings | undefined {
  const accepted = jsonOrNone(etcd?.metadata.annotations?.[ACCEPTED_ANNOTATION]) as AcceptedSettings | undefined;
  return accepted?.exempt ? accepted : undefined;
}

export function recordText(accepted: AcceptedSettings): string {
  const record = { ...accepted, exempt: accepted.exempt.slice(0, MOST_EXEMPTIONS) };
  const whole = canonicalJson(record);
  return Buffer.byteLength(whole) > LONGEST_RECORD_BYTES ? canonicalJson({ ...record, pods: undefined }) : whole;
}

export async function writeAccepted(context: Context, etcd: StatefulSet, accepted: AcceptedSettings): Promise<void> {
  const text = recordText(accepted);
  if (text === etcd.metadata.annotations?.[ACCEPTED_ANNOTATION]) return;
  const patch = { metadata: { annotations: { [ACCEPTED_ANNOTATION]: text } } };
  context.caches.statefulSets.remember(await context.host.patch(STATEFUL_SETS, etcd.metadata, patch));
}
