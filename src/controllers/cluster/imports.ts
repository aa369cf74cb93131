import type { Import } from '../../api/host-access.js';
import { IMPORT_TARGET_ANNOTATION, IMPORT_TYPE_ANNOTATION, IMPORTED_LABEL, TENANT_LABEL } from '../../api/labels.js';
import { hashedName } from '../../api/names.js';
import { hasCode } from '../../kube/errors.js';
import { keyOf, type Resource } from '../../kube/objects.js';
import { CONFIG_MAPS, type ConfigMap, type Secret, SECRETS, SERVICES } from '../../kube/resources.js';
import type { ImportedService } from '../../protocol/handover.js';
import type { Context } from '../context.js';
import { applyChanged, uncached } from '../owned.js';
import type { ClusterScope } from './reconciler.js';

// The syncer may not read outside a workload namespace, so the manager brings it what is imported.

export interface Imported {
  readonly services: ImportedService[];
  readonly copies: string[];
  readonly problems: readonly string[];
}

export const targetOf = ({ namespace, name, toNamespace, toName }: Import): ImportedService['target'] => ({
  namespace: toNamespace ?? namespace,
  name: toName ?? name,
});
/** As the hand-over lists it. */
export const copyKey = (one: Import): string => `${one.kind}/${keyOf(targetOf(one))}`;

function stagedName(one: Import): string {
  const target = keyOf(targetOf(one));
  return hashedName(`import-${target}`, [':import', target]);
}

const stagedLabels = (id: string): Record<string, string> => ({ [TENANT_LABEL]: id, [IMPORTED_LABEL]: 'true' });
const describe = (wanted: Import): string => `${wanted.kind} ${keyOf(wanted)}`;
const absent = (wanted: Import): string => `${describe(wanted)} does not exist on the host`;

/** Keeps a copy of each in the workload namespace, and no others. Returns why some have none. */
async function stage(
  { context, id, workloadNamespace: namespace }: ClusterScope,
  resource: Resource<Secret & ConfigMap>,
  imports: readonly Import[],
): Promise<Map<Import, string>> {
  const { host } = context;
  const labels = stagedLabels(id);
  const staged = await host.list(resource, { namespace, labelSelector: labels });
  const unwanted = new Map(staged.map((copy) => [copy.metadata.name, copy]));
  const missing = new Map<Import, string>();
  for (const wanted of imports.filter(({ kind }) => kind === resource.kind)) {
    const source = await host.get(resource, wanted);
    if (!source) {
      missing.set(wanted, absent(wanted));
      continue;
    }
    const target = keyOf(targetOf(wanted));
    const name = stagedName(wanted);
    const annotations = {
      [IMPORT_TARGET_ANNOTATION]: target,
      ...(source.type && { [IMPORT_TYPE_ANNOTATION]: source.type }),
    };
    const copy = {
      metadata: { namespace, name, labels, annotations },
      data: source.data,
      binaryData: source.binaryData,
    };
    await applyChanged(context, uncached(resource), unwanted.get(name), copy).catch((error: unknown) => {
      if (!hasCode(error, 403, 413, 422)) throw error;
      missing.set(wanted, `${describe(wanted)}: ${error.message}`);
    });
    unwanted.delete(name);
  }
  for (const copy of unwanted.values()) await host.delete(resource, copy);
  return missing;
}

/** Removes the staged copies of all but these imports. */
export async function unstageOthers(
  { host }: Context,
  imports: readonly Import[],
  namespace: string,
  id: string,
): Promise<void> {
  for (const resource of [SECRETS, CONFIG_MAPS] as Resource[]) {
    const kept = imports.filter(({ kind }) => kind === resource.kind).map(stagedName);
    const staged = await host.list(resource, { namespace, labelSelector: stagedLabels(id) });
    for (const copy of staged) if (!kept.includes(copy.metadata.name)) await host.delete(resource, copy);
  }
}

async function findService({ host }: Context, wanted: Import): Promise<ImportedService | string> {
  const { spec } = (await host.get(SERVICES, wanted)) ?? {};
  if (!spec) return absent(wanted);
  if (!spec.clusterIPs?.length || spec.clusterIP === 'None') return `${describe(wanted)} has no cluster IP`;
  return {
    target: targetOf(wanted),
    hostNamespace: wanted.namespace,
    addresses: spec.clusterIPs,
    selector: Object.keys(spec.selector ?? {}).length > 0 ? spec.selector : undefined,
    ports: (spec.ports ?? []).map(({ nodePort: _nodePort, ...port }) => port),
  };
}

/** The first of two imports that would be the same object in the tenant. Two Services cannot share an address either. */
function clashing(imports: readonly Import[], one: Import): Import | undefined {
  const isSame = (other: Import): boolean =>
    other.kind === one.kind &&
    (copyKey(other) === copyKey(one) || (one.kind === 'Service' && keyOf(other) === keyOf(one)));
  const first = imports.find(isSame);
  return first === one ? undefined : first;
}

export async function ensureImports(scope: ClusterScope): Promise<Imported> {
  const asked = scope.grant.imports;
  const imports = asked.filter((one) => !clashing(asked, one));
  const repeats = asked
    .filter((one) => clashing(asked, one))
    .map((one) => `${describe(one)} clashes with an earlier import: remove one of them from spec.imports`);
  const [secrets, configMaps, services] = await Promise.all([
    stage(scope, SECRETS, imports),
    stage(scope, CONFIG_MAPS, imports),
    Promise.all(imports.filter(({ kind }) => kind === 'Service').map((one) => findService(scope.context, one))),
  ]);
  const missing = new Map([...secrets, ...configMaps]);
  const copied = imports.filter((one) => one.kind !== 'Service' && !missing.has(one));
  return {
    copies: copied.map(copyKey),
    services: services.filter((one) => typeof one !== 'string'),
    problems: [...repeats, ...missing.values(), ...services.filter((one) => typeof one === 'string')],
  };
}
