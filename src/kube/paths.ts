import type { ObjectName, Resource } from './objects.js';

export type Query = Readonly<Record<string, string | number | boolean | undefined>>;

export type Target = Partial<ObjectName> & { readonly subresource?: string };

function segment(text: string): string {
  // Each would address something other than the object meant. The server unescapes a slash before it routes.
  if (['', '.', '..'].includes(text) || text.includes('/')) throw new Error(`"${text}" is not the name of an object`);
  return encodeURIComponent(text);
}

export function resourcePath(resource: Resource, { namespace, name, subresource }: Target, query: Query = {}): string {
  const parts = [resource.apiVersion.includes('/') ? '/apis' : '/api', resource.apiVersion];
  if (namespace !== undefined) parts.push('namespaces', segment(namespace));
  parts.push(resource.plural);
  if (name !== undefined) parts.push(segment(name));
  if (subresource !== undefined) parts.push(subresource);
  const search = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) if (value !== undefined) search.set(key, String(value));
  return parts.join('/') + (search.size > 0 ? `?${search.toString()}` : '');
}

export function labelSelector(labels: Readonly<Record<string, string>>): string {
  return Object.entries(labels)
    .map(([key, value]) => {
      // Label selectors have no escapes, so text that is not a label value could add terms of its own.
      if (!/^[\w./-]+$/.test(key)) throw new Error(`"${key}" is not a label key`);
      if (!/^[\w.-]*$/.test(value)) throw new Error(`"${value}" is not a label value`);
      return `${key}=${value}`;
    })
    .join(',');
}

export function fieldSelector(fields: Readonly<Record<string, string>>): string {
  return Object.entries(fields)
    .map(([key, value]) => `${key}=${value.replace(/[\\,=]/g, '\\$&')}`)
    .join(',');
}
