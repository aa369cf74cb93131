import { TENANT_LABEL } from '../../../api/labels.js';
import { type Claim, CLAIMS, PERSISTENT_VOLUMES, type PersistentVolume } from '../../../kube/resources.js';
import { originUid } from '../../naming.js';
import { claimLoop } from './claim-loop.js';
import { volumeLoop } from './volume-loop.js';
import type { MirroredKind, ToHostKind } from '../definition.js';
import { byOrigin, ifSet } from '../indexes.js';

const byVolume = (claim: Claim): string[] => ifSet(claim.spec?.volumeName);

export const claims: ToHostKind<Claim> = {
  type: 'to-host',
  resource: CLAIMS,
  tenantCache: { indexes: { volume: byVolume } },
  hostCache: { indexes: { origin: byOrigin, uid: (claim) => ifSet(originUid(claim)), volume: byVolume } },
  loops: (tenant) => [claimLoop(tenant)],
  updateVerbs: ['patch'],
  cleanup: 'delete',
  // A claim keeps its data when its StorageClass is taken away. Only new claims are refused.
  withdrawal: 'none',
};

export const volumes: MirroredKind<PersistentVolume> = {
  type: 'mirrored',
  resource: PERSISTENT_VOLUMES,
  hostCache: { indexes: { tenant: ({ metadata }) => ifSet(metadata.labels?.[TENANT_LABEL]) } },
  loops: (tenant) => [volumeLoop(tenant)],
};
