import type { LifetimeSpec } from '../../api/lifetime.js';
import type { NestedAllowance } from '../../api/nested-allowance.js';
import type { Admission } from '../../api/nested-cluster.js';
import { parseQuantity } from '../../kube/quantity.js';
import { appliesTo, longestLifetime } from './bounds.js';

type Amounts = Readonly<Record<string, string | number>>;

/** A tenant, as far as the totals are concerned. */
export interface Applicant {
  readonly namespace: string;
  /** It has been handed to the syncer, so it is admitted whatever the totals say. */
  readonly hasStarted: boolean;
  /** Its pool or its claim deletes it, so it needs no lifetime of its own. */
  readonly isPooled: boolean;
  readonly lifetime?: LifetimeSpec;
  /** What it asks for, within the bounds on one Cluster. */
  readonly quota: Amounts;
  readonly previous?: Admission;
  /** Told to the tenants of its namespace that find no room. */
  readonly note?: string;
}

/** In thousandths, so that sums of CPU are exact. */
const milli = (amount: string | number): number => Math.round(1000 * parseQuantity(amount));

function asQuantity(thousandths: number): string {
  if (thousandths % 1000 !== 0) return `${thousandths}m`;
  const whole = thousandths / 1000;
  const units = Object.entries({ Gi: 2 ** 30, Mi: 2 ** 20 });
  const [suffix, size] = units.find(([, one]) => whole > 0 && whole % one === 0) ?? ['', 1];
  return `${whole / size}${suffix}`;
}

/** One total of one allowance, and what is left of it. */
interface Total {
  readonly allowance: NestedAllowance;
  /** Undefined for the number of Clusters. */
  readonly resource?: string;
  left: number;
}

function totalsOf(allowance: NestedAllowance): Total[] {
  const { clusters, quota = {} } = allowance.spec.totals ?? {};
  return [
    ...(clusters === undefined ? [] : [{ allowance, left: clusters }]),
    ...Object.entries(quota).map(([resource, amount]) => ({ allowance, resource, left: milli(amount) })),
  ];
}

function describe({ allowance: { metadata, spec }, resource }: Total): string {
  const total = resource ? `${spec.totals?.quota?.[resource]} of ${resource}` : `${spec.totals?.clusters} Clusters`;
  return `NestedAllowance ${metadata.name} allows ${total} in all`;
}

/** What one tenant has taken of the totals that apply to it. */
class Reservation {
  readonly #totals: readonly Total[];
  readonly #taken = new Map<string | undefined, number>();

  constructor(namespace: string, totals: readonly Total[]) {
    this.#totals = totals.filter(({ allowance }) => appliesTo(namespace, allowance));
  }

  get resources(): string[] {
    return [...new Set(this.#totals.flatMap(({ resource }) => resource ?? []))];
  }

  of(resource: string | undefined): number | undefined {
    return this.#taken.get(resource);
  }

  /** The total that has the least left. */
  tightest(resource?: string): Total | undefined {
    return this.#totals.filter((one) => one.resource === resource).sort((a, b) => a.left - b.left)[0];
  }

  countCluster(): void {
    this.#take(undefined, 1);
  }

  /** Takes as much as is left, up to that amount in all. */
  growTo(resource: string, amount: number): void {
    this.#take(resource, Math.max(0, Math.min(amount - (this.of(resource) ?? 0), this.tightest(resource)?.left ?? 0)));
  }

  #take(resource: string | undefined, amount: number): void {
    this.#taken.set(resource, (this.of(resource) ?? 0) + amount);
    for (const total of this.#totals) if (total.resource === resource) total.left -= amount;
  }
}

/** The messages give no amounts that are left, or each change of one tenant would rewrite the status of all that wait. */
function refusals(
  { isPooled, lifetime, quota }: Applicant,
  reservation: Reservation,
  longest: number | undefined,
  note: string | undefined,
): string[] {
  const clusters = reservation.tightest();
  const seconds = (lifetime?.seconds ?? Number.POSITIVE_INFINITY) + (lifetime?.extensionSeconds ?? 0);
  const totals = reservation.resources.flatMap((resource) => {
    const total = reservation.tightest(resource);
    return total ? { resource, total, asked: quota[resource] } : [];
  });
  const missing = [
    longest !== undefined &&
      !isPooled &&
      seconds > longest &&
      `the NestedCluster needs a spec.lifetime of at most ${longest} seconds with its extension, as from capn create --ttl`,
    ...totals.map(
      ({ resource, total, asked }) =>
        asked === undefined && `${describe(total)}, so the NestedCluster needs ${resource} in spec.quota.hard`,
    ),
  ];
  const noRoom = [
    clusters && clusters.left < 1 && `${describe(clusters)}, and none is left`,
    ...totals.map(
      ({ total, asked }) =>
        asked !== undefined && milli(asked) > total.left && `${describe(total)}, and less than ${asked} is left`,
    ),
  ];
  return [...missing, ...noRoom, noRoom.some(Boolean) && note].filter((line) => typeof line === 'string');
}

function recordOf({ quota }: Applicant, reservation: Reservation, needsLifetime: boolean | undefined): Admission {
  const reserved: Record<string, string | number> = {};
  const shortfalls: string[] = [];
  for (const resource of reservation.resources) {
    const [total, taken, asked] = [reservation.tightest(resource), reservation.of(resource), quota[resource]];
    if (!total || taken === undefined) continue;
    const isWhole = asked !== undefined && milli(asked) === taken;
    reserved[resource] = isWhole ? asked : asQuantity(taken);
    if (!isWhole) shortfalls.push(`spec.quota.hard has ${resource}: ${reserved[resource]}, since ${describe(total)}`);
  }
  return {
    admitted: true,
    ...(needsLifetime && { needsLifetime }),
    ...(Object.keys(reserved).length > 0 && { quota: reserved }),
    ...(shortfalls.length > 0 && { message: shortfalls.join('; ').slice(0, 1024) }),
  };
}

/**
 * Divides the totals among tenants, which are given oldest first. Nobody loses anything to another tenant: all keep
 * what they have, then those that run get what more they ask for, and then new ones are admitted if they fit whole.
 * A tenant that ran with no quota before there was a total keeps having none.
 */
export function admit(applicants: readonly Applicant[], allowances: readonly NestedAllowance[]): Admission[] {
  const totals = allowances.flatMap(totalsOf);
  const entries = applicants.map((applicant) => ({
    applicant,
    isAdmitted: applicant.hasStarted || !!applicant.previous?.admitted,
    reservation: new Reservation(applicant.namespace, totals),
  }));
  const reserve = ({ applicant, reservation }: (typeof entries)[number], most?: Amounts): void => {
    for (const resource of reservation.resources) {
      const amounts = [applicant.quota[resource], most?.[resource]].flatMap((one) => one ?? []);
      if (resource in (most ?? applicant.quota)) reservation.growTo(resource, Math.min(...amounts.map(milli)));
    }
  };
  const admitted = entries.filter(({ isAdmitted }) => isAdmitted);
  for (const { reservation } of admitted) reservation.countCluster();
  for (const entry of admitted) reserve(entry, entry.applicant.previous?.quota ?? {});
  for (const entry of admitted) reserve(entry);

  const notes = new Map(applicants.filter(({ note }) => note).map(({ namespace, note }) => [namespace, note]));
  return entries.map((entry) => {
    const { applicant, isAdmitted, reservation } = entry;
    const longest = longestLifetime(applicant.namespace, allowances);
    if (isAdmitted) return recordOf(applicant, reservation, longest !== undefined && applicant.previous?.needsLifetime);
    const reasons = refusals(applicant, reservation, longest, notes.get(applicant.namespace));
    if (reasons.length > 0) return { admitted: false, message: reasons.join('; ').slice(0, 1024) };
    reservation.countCluster();
    reserve(entry);
    return recordOf(applicant, reservation, longest !== undefined);
  });
}
