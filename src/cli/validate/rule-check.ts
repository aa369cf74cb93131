import { Environment } from '@marcbachmann/cel-js';
import { parseQuantity } from '../../kube/quantity.js';
import { addressFamily, cidrFamily } from '../../kube/ranges.js';
import type { Problem } from './problems.js';
import type { SchemaValue } from './structure.js';
import { isRecord } from './tree.js';

/** With the functions of Kubernetes' CEL library that our rules call. */
const CEL = new Environment({ enableOptionalTypes: true })
  .registerVariable('self', 'dyn')
  .registerFunction('isIP(string): bool', (text: string) => addressFamily(text) !== 0)
  .registerFunction('isCIDR(string): bool', (text: string) => cidrFamily(text) !== 0)
  .registerFunction('quantity(string): double', parseQuantity)
  .registerFunction('double.isLessThan(double): bool', (amount: number, other: number) => amount < other);

/** CEL's int is a bigint here; a number would be its double. */
function toCel(value: unknown): unknown {
  if (Number.isInteger(value)) return BigInt(value as number);
  if (Array.isArray(value)) return value.map(toCel);
  return isRecord(value) ? new Map(Object.entries(value).map(([name, field]) => [name, toCel(field)])) : value;
}

/** Runs the CEL rules that the host runs on a new object. Those that read `oldSelf` apply only to a change. */
export function ruleProblems({ schema, value, path }: SchemaValue): Problem[] {
  return (schema['x-kubernetes-validations'] ?? [])
    .filter(({ rule }) => !rule.includes('oldSelf') && CEL.evaluate(rule, { self: toCel(value) }) !== true)
    .map(({ rule, message = `must satisfy ${rule}`, fieldPath = '' }) => ({
      path: [...path, ...fieldPath.split('.').slice(1)],
      message,
    }));
}
