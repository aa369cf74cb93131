import { beforeAll, describe, expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { NESTED_CLUSTERS } from '../../../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../../../src/api/nested-control-plane.js';
import { validator } from '../../../../src/cli/validate/validate.js';
import { createNamespace } from '../../../support/host.js';
import { blocksOf, PAGES } from '../../../support/manual.js';
import { kubectl } from '../../../support/shell.js';
import { asList } from '../../../support/tenant.js';

/** An excerpt begins with a comment that names its kind, and has only the fields that it is about. */
const WHOLES = [
  { ...NESTED_CONTROL_PLANES, least: { version: 'v1.34.3' } },
  { ...NESTED_CLUSTERS, least: {} },
];

function objectsOf(block: string): object[] {
  const objects = parseAllDocuments(block, { version: '1.1' }).map((document) => document.toJS());
  const whole = WHOLES.find(({ kind }) => block.startsWith(`# ${kind}\n`));
  if (!whole) return objects;
  const { apiVersion, kind, least } = whole;
  return [{ apiVersion, kind, metadata: { name: 'example' }, ...objects[0], spec: { ...least, ...objects[0].spec } }];
}

const examples = PAGES.flatMap((page) =>
  blocksOf(page, 'yaml').map((block, index) => [page, index + 1, block] as const),
);

export function manual(): void {
  describe('the manual', () => {
    const validate = validator();
    let namespace: string;
    beforeAll(async () => {
      namespace = await createNamespace('manual');
    });

    test.each(examples)('the host and capn validate accept %s, manifest %d', async (_page, _number, block) => {
      const input = asList(objectsOf(block));
      expect(validate(input).diagnostics).toEqual([]);
      const args = ['apply', '--dry-run=server', '--validate=strict', '-n', namespace, '-f', '-'];
      expect(await kubectl(args, { input })).toContain('(server dry run)');
    });
  });
}
