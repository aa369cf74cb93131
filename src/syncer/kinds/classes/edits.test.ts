import { expect, test } from '@jest/globals';
import { APPLIED_ANNOTATION } from '../../../api/labels.js';
import { COPIED_ANNOTATION } from '../nodes/edits.js';
import { withEdits } from './edits.js';
import { mirrored } from './translate.js';

const mirror = (value?: string) => mirrored({ metadata: { name: 'fast' } }, {}, value ? { default: value } : {});

function edited(given: string | undefined, annotations: object) {
  const { metadata } = withEdits(mirror(given));
  return JSON.parse(
    JSON.stringify({ metadata: { ...metadata, annotations: { ...metadata.annotations, ...annotations } } }),
  );
}

test.each([
  ['true', 'true', undefined, undefined],
  [undefined, undefined, 'true', 'true'],
  ['true', 'false', 'true', 'false'],
  ['true', undefined, 'true', undefined],
  [undefined, 'true', undefined, 'true'],
  [undefined, 'false', 'true', 'false'],
])('we gave %s, the tenant left %s and the host now says %s: the class has %s', (...[given, left, next, expected]) => {
  const { annotations } = withEdits(mirror(next), edited(given, { default: left })).metadata;
  expect(annotations?.default).toBe(expected);
  expect(annotations?.[APPLIED_ANNOTATION]).toBe(mirror(next).metadata.annotations?.[APPLIED_ANNOTATION]);
});

test('an edit outlasts several changes on the host', () => {
  const first = withEdits(mirror(), edited('true', { default: 'false' }));
  expect(withEdits(mirror('true'), first).metadata.annotations?.default).toBe('false');
});

test("a class with no record does not keep the mark of the host's earlier default", () => {
  const marks = { 'storageclass.kubernetes.io/is-default-class': 'true' };
  const { metadata } = mirrored({ metadata: { name: 'fast' } }, {}, marks);
  const earlier = { metadata: { ...metadata, annotations: { ...metadata.annotations, note: 'mine' } } };
  expect(withEdits(mirror(), earlier).metadata.annotations).toEqual({
    ...withEdits(mirror()).metadata.annotations,
    note: 'mine',
  });
});

test.each([undefined, 'null', '7', '{"annotations":{"default":{}}}'])('the record %s keeps an edit', (record) => {
  const earlier = edited('true', { default: 'false', [COPIED_ANNOTATION]: record });
  expect(withEdits(mirror('true'), earlier).metadata.annotations?.default).toBe('false');
});
