import { isIP } from 'node:net';
import { Environment } from '@marcbachmann/cel-js';
import { parseQuantity } from '../../kube/quantity.js';
import type { Problem } from './finding.js';
import type { Place } from './structure.js';
import { isRecord } from './tree.js';

export type RuleCheck = (place: Place) => Problem[];

/** Kubernetes refuses a zone, and an IPv4 address written as IPv6. */
function familyOf(address: string): number {
  const family = address.includes('%') ? 0 : isIP(address);
  const mapped = family === 6 && /^\[::ffff:[\da-f]+:[\da-f]+\]$/.test(new URL(`http://[${address}]`).hostname);
  return mapped ? 0 : family;
}

function isCidr(text: string): boolean {
  const [, address = '', bits] = /^([^/]+)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const family = familyOf(address);
  return family !== 0 && Number(bits) <= (family === 4 ? 32 : 128);
}

/** CEL's int is a bigint here; a number would be its double. */
function toCel(value: unknown): unknown {
  if (Number.isInteger(value)) return BigInt(value as number);
  if (Array.isArray(value)) return value.map(toCel);
  return isRecord(value) ? new Map(Object.entries(value).map(([name, field]) => [name, toCel(field)])) : value;
}

/** Runs the CEL rules that the host runs on a new object. Those that read `oldSelf` apply only to a change. */
export function ruleCheck(): RuleCheck {
  const environment = new Environment({ enableOptionalTypes: true })
    .registerVariable('self', 'dyn')
    .registerFunction('isIP(string): bool', (text: string) => familyOf(text) !== 0)
    .registerFunction('isCIDR(string): bool', isCidr)
    .registerFunction('quantity(string): double', parseQuantity)
    .registerFunction('double.isLessThan(double): bool', (amount: number, other: number) => amount < other);
  return ({ schema, value, path }) =>
    (schema['x-kubernetes-validations'] ?? [])
      .filter(({ rule }) => !rule.includes('oldSelf') && environment.evaluate(rule, { self: toCel(value) }) !== true)
      .map(({ rule, message = `must satisfy ${rule}`, fieldPath = '' }) => ({
        path: [...path, ...fieldPath.split('.').slice(1)],
        message,
      }));
}
