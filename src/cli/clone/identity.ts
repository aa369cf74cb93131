import type { ComponentSpec } from '../../api/component.js';
import type { NestedControlPlaneSpec } from '../../api/nested-control-plane.js';
import type { Copied } from './fields.js';

const COMPONENTS = ['apiServer', 'controllerManager', 'scheduler', 'etcd'] as const;

/** The flags that would give a copy its source's names, token issuer, signing keys or CAs. */
const IDENTITY_FLAG =
  /^(advertise-address|api-audiences|external-hostname|tls-sni-cert-key|root-ca-file|requestheader-client-ca-file|cluster-signing-.*-file|service-account-(issuer|jwks-uri|signing-endpoint|(signing-|private-)?key-file))$/;

type ExtraVolume = NonNullable<ComponentSpec['extraVolumes']>[number];

const writesToClaim = ({ persistentVolumeClaim: claim, readOnly }: ExtraVolume): boolean =>
  !!claim && !claim.readOnly && !readOnly;

/** A flag may still name a file there, such as the audit log. */
const ownVolume = (volume: ExtraVolume): ExtraVolume =>
  writesToClaim(volume) ? { name: volume.name, mountPath: volume.mountPath, emptyDir: {} } : volume;

/** Without what the components' extra flags and volumes would share with the source. */
export function withOwnIdentity(copied: Copied<NestedControlPlaneSpec>): Copied<NestedControlPlaneSpec> {
  const spec = { ...copied.spec };
  const leftOut = [...copied.leftOut];
  for (const field of COMPONENTS) {
    const { extraArgs, extraVolumes } = spec[field] ?? {};
    if (!extraArgs && !extraVolumes) continue;
    const flags = extraArgs?.filter(({ name }) => IDENTITY_FLAG.test(name)) ?? [];
    leftOut.push(
      ...flags.map(({ name }) => `${field}.extraArgs[${name}]`),
      ...(extraVolumes ?? []).filter(writesToClaim).map(({ name }) => `${field}.extraVolumes[${name}]`),
    );
    spec[field] = {
      ...spec[field],
      extraArgs: extraArgs?.filter((flag) => !flags.includes(flag)),
      extraVolumes: extraVolumes?.map(ownVolume),
    };
  }
  return { spec, leftOut };
}
