import { isListed } from '../../../isolation/patterns.js';
import { DEFAULT_SNAPSHOT_CLASS, isDefaultSnapshotClass, type SnapshotClass } from '../../../kube/snapshots.js';
import type { TenantSettings } from '../../../protocol/handover.js';
import { isMirrored } from '../../naming.js';
import { notAllowed, Refusal } from '../../refusal.js';
import { mirrored } from '../classes/translate.js';

export const isSnapshotClassAllowed = ({ allowedSnapshotClasses }: TenantSettings, name: string): boolean =>
  isListed(name, allowedSnapshotClasses ?? ['*']);

/** Its parameters are left out, since they name the host's Secrets. */
export function mirrorSnapshotClass(host: SnapshotClass, mayBeDefault: boolean): SnapshotClass {
  const { driver, deletionPolicy } = host;
  const annotations = isDefaultSnapshotClass(host) && mayBeDefault ? { [DEFAULT_SNAPSHOT_CLASS]: 'true' } : undefined;
  return mirrored(host, { driver, deletionPolicy }, annotations);
}

/** The tenant's default for a driver. One that it made itself may name the driver of another cloud. */
export function defaultSnapshotClass(classes: readonly SnapshotClass[], driver: string): SnapshotClass {
  const defaults = classes.filter(isDefaultSnapshotClass);
  const own = defaults.filter((one) => !isMirrored(one));
  const ofDriver = (these: SnapshotClass[]): SnapshotClass[] => these.filter((one) => one.driver === driver);
  const [first, ...others] = [ofDriver(own), ofDriver(defaults), own].find(({ length }) => length > 0) ?? [];
  if (first && others.length === 0) return first;
  const problem = first ? `there are ${others.length + 1} default ones` : 'there is no default one';
  const message = `The snapshot names no VolumeSnapshotClass, and ${problem} for the driver ${driver}. Set spec.volumeSnapshotClassName`;
  throw new Refusal('Waiting', message);
}

export interface SnapshotClassInputs {
  readonly settings: TenantSettings;
  /** The tenant's class of that name, if it has one. */
  readonly inTenant: SnapshotClass | undefined;
  readonly onHost: readonly SnapshotClass[];
  /** That of the volume. */
  readonly driver: string;
}

function substituteFor(own: SnapshotClass, { settings, onHost, driver }: SnapshotClassInputs): SnapshotClass {
  const usable = onHost.filter((one) => one.driver === driver && isSnapshotClassAllowed(settings, one.metadata.name));
  const evident = (these: SnapshotClass[]): SnapshotClass | undefined =>
    these.find(isDefaultSnapshotClass) ?? (these.length === 1 ? these[0] : undefined);
  const found = evident(usable.filter((one) => one.deletionPolicy === own.deletionPolicy)) ?? evident(usable);
  if (found) return found;
  const message = `The host has no VolumeSnapshotClass ${own.metadata.name}, and no default one for the driver ${driver} that the NestedCluster's spec.storage.allowedSnapshotClasses allows. Name one of the host's classes`;
  throw new Refusal('RefusedByHost', message);
}

/** The host's class of that name or, for a class that the tenant made and the host lacks, the host's default. */
export function hostSnapshotClassFor(name: string, inputs: SnapshotClassInputs): SnapshotClass {
  const { settings, inTenant, onHost, driver } = inputs;
  const found = onHost.find(({ metadata }) => metadata.name === name);
  if (!found && inTenant && !isMirrored(inTenant)) return substituteFor(inTenant, inputs);
  if (!isSnapshotClassAllowed(settings, name))
    throw notAllowed(`VolumeSnapshotClass ${name}`, 'storage.allowedSnapshotClasses');
  if (!found) throw new Refusal('RefusedByHost', `The host has no VolumeSnapshotClass ${name}`);
  if (found.driver === driver) return found;
  const message = `VolumeSnapshotClass ${name} is for the driver ${found.driver}, and the volume's driver is ${driver}`;
  throw new Refusal('RefusedByHost', message);
}
