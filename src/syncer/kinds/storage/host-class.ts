import type { StorageClass } from '../../../kube/resources.js';
import type { TenantSettings } from '../../../protocol/handover.js';
import { isMirrored } from '../../naming.js';
import { notAllowed, Refusal, unsupported } from '../../refusal.js';
import { defaultClassOf } from './matching.js';
import { isClassAllowed, mappedClassName, OWN_VOLUMES } from './translate.js';

const NO_PROVISIONER = 'kubernetes.io/no-provisioner';

export interface ClassInputs {
  readonly settings: TenantSettings;
  /** The tenant's class of that name, if it has one. */
  readonly inTenant: StorageClass | undefined;
  readonly onHost: readonly StorageClass[];
  /** The CSI driver that has the claim's data source. */
  readonly driver?: string;
}

const makesNoVolumes = (name: string): Refusal =>
  unsupported(`StorageClass ${name}`, `it makes no volumes, no Available one fits, and ${OWN_VOLUMES}`);

/** For a class that was written for another cluster, as an add-on's often is. */
function substituteFor(own: StorageClass, { settings, onHost, driver }: ClassInputs): StorageClass {
  const { name } = own.metadata;
  if (own.provisioner === NO_PROVISIONER) throw makesNoVolumes(name);
  const allowed = onHost.filter((one) => isClassAllowed(settings, one.metadata.name));
  const evident = (these: readonly StorageClass[]): StorageClass | undefined =>
    defaultClassOf(these) ?? (these.length === 1 ? these[0] : undefined);
  const found =
    evident(allowed.filter(({ provisioner }) => provisioner === (driver ?? own.provisioner))) ?? evident(allowed);
  if (found) return found;
  const message = `The host has no StorageClass ${name}, and no default one that this tenant may use. Map it to one of the host's in the NestedCluster's spec.storage.classes`;
  throw new Refusal('RefusedByHost', message);
}

/** The host's class that makes the volumes of a class in the tenant. */
export function hostClassFor(name: string, inputs: ClassInputs): StorageClass {
  const { settings, inTenant, onHost } = inputs;
  const mapped = mappedClassName(settings, name);
  const hostName = mapped ?? name;
  const found = onHost.find(({ metadata }) => metadata.name === hostName);
  if (!found && !mapped && inTenant && !isMirrored(inTenant)) return substituteFor(inTenant, inputs);
  if (!isClassAllowed(settings, hostName)) throw notAllowed(`StorageClass ${hostName}`, 'storage.allowedClasses');
  if (!found) {
    const advice = mapped
      ? `The NestedCluster's spec.storage.classes maps ${name} to it`
      : "Create a class of that name here, or map it to one of the host's in the NestedCluster's spec.storage.classes";
    throw new Refusal('RefusedByHost', `The host has no StorageClass ${hostName}. ${advice}`);
  }
  if (!mapped && inTenant?.provisioner === NO_PROVISIONER && found.provisioner !== NO_PROVISIONER)
    throw makesNoVolumes(name);
  return found;
}
