import { DOMAIN } from '../../../api/labels.js';
import type { Pod, Secret, Volume } from '../../../kube/resources.js';
import { hostName } from '../../naming.js';
import { allowOnly } from '../../refusal.js';
import { redirect } from './downward.js';
import { refuseUnlessAllowed, volumePrivileges } from './privileges.js';
import { ISSUED_SOURCES, issuedItems, type ProjectedVolume } from './projections.js';
import { claimOf, renamed } from './references.js';

/** It holds the pod's UID, so that a successor of the same name can never be given this pod's tokens. */
export const tokenSecretName = ({ metadata }: Pod): string => hostName(metadata, 'tokens', metadata.uid ?? '');

/** @param hostClaim The host's name for one of the pod's claims. */
export function translateVolume(
  pod: Pod,
  volume: Volume,
  hostClaim: (name: string) => string,
  privileged = false,
): Volume {
  const path = `spec.volumes[${volume.name}]`;
  const rename = (name: string): string => hostName({ namespace: pod.metadata.namespace, name });
  const downward = <T extends Volume['downwardAPI']>(source: T): T =>
    source && {
      ...source,
      items: source.items?.map((item) => ({ ...item, fieldRef: redirect(pod, item.fieldRef, undefined) })),
    };
  const { secret, projected } = volume;
  const claim = claimOf(pod, volume);
  refuseUnlessAllowed(volumePrivileges(volume), privileged);
  return {
    ...allowOnly(
      path,
      volume,
      ['name', 'emptyDir', 'image', 'hostPath'],
      ['configMap', 'secret', 'downwardAPI', 'projected', 'persistentVolumeClaim', 'ephemeral'],
    ),
    configMap: renamed(volume.configMap, rename),
    secret: secret && { ...secret, secretName: rename(secret.secretName ?? '') },
    downwardAPI: downward(volume.downwardAPI),
    // An ephemeral volume becomes a plain reference, or both clusters would make a claim for it.
    persistentVolumeClaim: claim ? { ...volume.persistentVolumeClaim, claimName: hostClaim(claim) } : undefined,
    projected: projected && {
      ...allowOnly(`${path}.projected`, projected as ProjectedVolume, ['defaultMode', 'defaultUser'], ['sources']),
      sources: projected.sources?.map((source, index) => {
        allowOnly(`${path}.projected`, source, [], ['configMap', 'secret', 'downwardAPI', ...ISSUED_SOURCES]);
        const items = issuedItems(pod, volume, index);
        if (items) return { secret: { name: tokenSecretName(pod), items } };
        return {
          configMap: renamed(source.configMap, rename),
          secret: renamed(source.secret, rename),
          downwardAPI: downward(source.downwardAPI),
        };
      }),
    },
  };
}

export const REFRESH_ANNOTATION = `${DOMAIN}/refresh-at`;

export const holdsTokens = ({ metadata }: Secret): boolean => metadata.annotations?.[REFRESH_ANNOTATION] !== undefined;
