import { parse, parseAllDocuments, Scalar, visit } from 'yaml';
import type { KubeObject } from '../../kube/objects.js';

export type Variables = Readonly<Record<string, string | undefined>>;

export interface Manifest extends KubeObject {
  apiVersion: string;
  kind: string;
  spec?: unknown;
}

const REFERENCE = /\$\{(\w+)(?::=([^}]*))?\}/g;

export function variablesIn(template: string): string[] {
  return [...new Set([...template.matchAll(REFERENCE)].map(([, name = '']) => name))].sort();
}

/** Only a list, a map or a count is parsed. Other text stays text, be it `yes`, `1.30` or two lines. */
function bareValue(name: string, text: string): unknown {
  if (name.endsWith('_COUNT')) {
    if (!/^\d+$/.test(text)) throw new Error(`${name} must be a whole number, not "${text}"`);
    return Number(text);
  }
  try {
    return /^\s*[[{]/.test(text) ? parse(text, { logLevel: 'error' }) : text;
  } catch {
    throw new Error(`${name} begins as a list or a map, but is not one: ${text}`);
  }
}

/** What `clusterctl generate cluster` gives. Values go in after parsing, so none can change the structure. */
export function renderTemplate(template: string, variables: Variables, namespace: string): Manifest[] {
  const textOf = (name: string, fallback: string | undefined): string => {
    const text = variables[name] || fallback;
    if (text === undefined) throw new Error(`the template needs a value for ${name}: pass --set ${name}=VALUE`);
    return text;
  };
  return parseAllDocuments(template).map((document) => {
    visit(document, {
      Scalar: (_key, node) => {
        if (typeof node.value !== 'string') return;
        const [[whole, name = '', fallback] = []] = node.value.matchAll(REFERENCE);
        if (node.type === Scalar.PLAIN && whole === node.value) {
          const text = textOf(name, fallback);
          node.value = variables[name] ? bareValue(name, text) : parse(text);
        } else {
          node.value = node.value.replace(REFERENCE, (_, one: string, other?: string) => textOf(one, other));
        }
      },
    });
    const object = JSON.parse(JSON.stringify(document)) as Manifest;
    return { ...object, metadata: { ...object.metadata, namespace } };
  });
}
