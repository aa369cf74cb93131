import { Client } from './client.js';
import { ifFound } from './errors.js';
import type { Resource } from './objects.js';

/** Discovery needs no rights. */
export async function serves(client: Client, { apiVersion, plural }: Resource): Promise<boolean> {
  const text = await ifFound(client.text(`/apis/${apiVersion}`));
  const { resources = [] } = JSON.parse(text ?? '{}') as { resources?: { name: string }[] };
  return resources.some(({ name }) => name === plural);
}
