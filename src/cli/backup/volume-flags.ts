import { type Command, InvalidArgumentError } from 'commander';
import type { BackupVolumes, RestoreVolumes } from '../../api/backup-volumes.js';
import { DNS_LABEL_PATTERN, LABEL_KEY_PATTERN, LABEL_VALUE_PATTERN } from '../../api/schema.js';

type Selector = NonNullable<BackupVolumes['exclude']>;
type Requirement = NonNullable<Selector['matchExpressions']>[number];
type Pods = Pick<NonNullable<BackupVolumes['commands']>[number], 'namespace' | 'podLabels'>;

export interface VolumeFlags {
  readonly objectsOnly?: boolean;
  readonly exclude?: Selector;
  readonly allowStop?: boolean;
  readonly snapshots?: boolean;
  readonly repair?: boolean;
  readonly before?: string;
  readonly after?: string;
  readonly in?: Pods;
}

const TERM =
  /^(?<not>!?)\s*(?<key>[^\s!=(]+)\s*(?:(?<sign>==?|!=)\s*(?<value>\S*)|\s(?<word>in|notin)\s*\((?<list>.*)\))?$/;

function parseRequirement(term: string): Requirement {
  const { not, key = '', sign, value, word, list } = TERM.exec(term.trim())?.groups ?? {};
  const values = sign ? [value ?? ''] : list?.split(',').map((one) => one.trim());
  const isValid =
    new RegExp(LABEL_KEY_PATTERN).test(key) &&
    !(not && values) &&
    (values ?? []).every((one) => new RegExp(LABEL_VALUE_PATTERN).test(one));
  if (!isValid) throw new InvalidArgumentError('It must be a label selector, such as tier=cache or app in (a,b).');
  if (!values) return { key, operator: not ? 'DoesNotExist' : 'Exists' };
  return { key, operator: sign === '!=' || word === 'notin' ? 'NotIn' : 'In', values };
}

/** As kubectl's `--selector`. */
export const parseSelector = (text: string): Selector => ({
  matchExpressions: text.split(/,(?![^(]*\))/).map(parseRequirement),
});

export function parsePods(text: string): Pods {
  const [, namespace = '', labels] = /^([^/]*)(?:\/(.*))?$/.exec(text) ?? [];
  const tests = labels === undefined ? [] : (parseSelector(labels).matchExpressions ?? []);
  if (!new RegExp(DNS_LABEL_PATTERN).test(namespace) || tests.some((one) => one.operator !== 'In' || one.values?.[1]))
    throw new InvalidArgumentError('It must be a namespace and any labels, such as shop or shop/app=db.');
  const podLabels = Object.fromEntries(tests.map(({ key, values: [value = ''] = [] }) => [key, value]));
  return { namespace, ...(tests.length > 0 && { podLabels }) };
}

export function withVolumeFlags(command: Command): Command {
  return command
    .option('--objects-only', 'leave out the data in all volumes')
    .option('--exclude <selector>', "leave out the tenant's claims with these labels", parseSelector)
    .option('--allow-stop', 'stop the pods of a volume that has no snapshot and keeps changing, for a last pass')
    .option('--no-snapshots', "do not use the host's snapshots or clones")
    .option('--before <command>', 'a shell command that makes the files safe to copy')
    .option('--after <command>', 'a shell command that undoes it')
    .option('--in <namespace[/labels]>', "the tenant's pods in which to run those, as in shop/app=db", parsePods);
}

export function volumesOf(flags: VolumeFlags): BackupVolumes | undefined {
  const { objectsOnly, exclude, allowStop, snapshots, repair, before, after, in: pods } = flags;
  if (!before !== !pods || (after && !before)) throw new Error('give --before and --in together, with any --after');
  const inShell = (script: string): string[] => ['sh', '-c', script];
  const volumes: BackupVolumes = {
    ...(exclude && { exclude }),
    ...(allowStop && { allowStop }),
    ...(snapshots === false && { snapshots }),
    ...(repair && { repair }),
    ...(before &&
      pods && { commands: [{ ...pods, before: inShell(before), ...(after && { after: inShell(after) }) }] }),
  };
  const isAnySet = Object.keys(volumes).length > 0;
  if (objectsOnly && isAnySet)
    throw new Error('--objects-only copies no volume: leave out the other flags for volumes');
  if (objectsOnly) return { enabled: false };
  return isAnySet ? volumes : undefined;
}

export interface RestoreVolumeFlags {
  readonly objectsOnly?: boolean;
  readonly only?: string[];
  readonly skip?: string[];
  readonly allowTorn?: boolean;
  readonly storageClass?: string;
}

export function addClaim(text: string, earlier: readonly string[] = []): string[] {
  if (!/^[-a-z0-9]+\/[-a-z0-9.]+$/.test(text))
    throw new InvalidArgumentError("It must be a claim's namespace and name, such as shop/data-db-0.");
  return [...earlier, text];
}

export function restoreVolumesOf(flags: RestoreVolumeFlags): RestoreVolumes | undefined {
  const { objectsOnly, only: claims, skip: skipClaims, allowTorn, storageClass: storageClassName } = flags;
  const isAnySet = claims || skipClaims || allowTorn || storageClassName;
  if (objectsOnly && isAnySet) throw new Error('--objects-only fills no volume: leave out the other flags for volumes');
  if (objectsOnly) return { enabled: false };
  return isAnySet ? { claims, skipClaims, allowTorn, storageClassName } : undefined;
}
