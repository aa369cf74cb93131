import { expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { validator } from '../../src/cli/validate/validate.js';
import { NESTED_CLUSTERS } from '../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { blocksOf, PAGES } from '../support/manual.js';
import { kubectl } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { asList } from '../support/tenant.js';
import { shared } from './workloads/target.js';

const namespace = shared(useLab('manual'));
const validate = validator();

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

test.each(examples)('the host and capn validate accept %s, manifest %d', async (_page, _number, block) => {
  const input = asList(objectsOf(block));
  expect(validate(input).findings).toEqual([]);
  const args = ['apply', '--dry-run=server', '--validate=strict', '-n', await namespace(), '-f', '-'];
  expect(await kubectl(args, { input })).toContain('(server dry run)');
});
