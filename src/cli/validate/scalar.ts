const NULL = /^(~|null|Null|NULL|)$/;
const TRUE = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const NOT_FINITE = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
const WITH_BASE = /^0(x[\da-f]+|o[0-7]+|b[01]+)$/i;
const DECIMAL = /^(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

function magnitude(digits: string): number {
  if (/^0[0-7]+$/.test(digits)) return Number.parseInt(digits, 8);
  return WITH_BASE.test(digits) || DECIMAL.test(digits) ? Number(digits) : Number.NaN;
}

/**
 * What Kubernetes makes of unquoted text. That is YAML 1.1 as go-yaml reads it, which neither of our parser's schemas
 * matches: `no` is false and `0644` is octal, but a date and `1:30` stay strings.
 */
export function plainValue(text: string): string | number | boolean | null {
  if (NULL.test(text)) return null;
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  if (NOT_FINITE.test(text)) return Number.NaN;
  if (!/^[-+.\d]/.test(text)) return text;
  const number = magnitude(text.replaceAll('_', '').replace(/^[-+]/, ''));
  if (!Number.isFinite(number)) return text;
  return text.startsWith('-') ? 0 - number : number;
}
