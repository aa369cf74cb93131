import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { readDocuments } from './documents.js';
import { MAX_BYTES, MAX_DEPTH, MAX_TOKENS } from './problems.js';

const read = (text: string) => readDocuments(text).map((one) => ('tree' in one ? one.tree.value : one.diagnostics));

test.each([
  ['empty documents', '---\n# nothing\n---\na: 1\n...\n---\nnull\n---\n', [{ a: 1 }]],
  ['joined files', '\uFEFFa: 1\r\n---\r\n\uFEFFb: 2\r\n', [{ a: 1 }, { b: 2 }]],
  ['JSON objects in a row', '{"a": {}}\n{\n\t"b": [{}, {}]\n}{"c":1}', [{ a: {} }, { b: [{}, {}] }, { c: 1 }]],
  ['tags and quotes', 'a: !!str 1.30\nb: "no"\nc: !!int "2"\nd: |-\n  1', [{ a: '1.30', b: 'no', c: 2, d: '1' }]],
  ['keys that are not strings', 'on: 1\n0x10: 2', [{ true: 1, 16: 2 }]],
  ['a directive', '%YAML 1.1\n---\na: 1:30', [{ a: '1:30' }]],
  ['an anchor set twice', '[&x 1, *x, &x 2, *x]', [[1, 1, 2, 2]]],
  ['a key after a merge', '- &x {a: 1, b: 1}\n- {<<: *x, b: 2}', [[expect.anything(), { a: 1, b: 2 }]]],
  ['a key before a merge', 'b: 2\n<<: {b: 1}', [{ b: 1 }]],
  ['a merge of several maps', '<<: [{a: 1}, {a: 2, b: 2}]', [{ a: 1, b: 2 }]],
  ['a comment with no space', 'a: "b"#c', [{ a: 'b' }]],
  ['a pair in a list', '[a: 1]', [[{ a: 1 }]]],
])('reads %s', (_, text, values) => {
  expect(read(text)).toEqual(values);
});

test.each([
  ['a: 1\nb: 2\n"a": 3', 3, 'duplicate key "a", first on line 1'],
  ['kind: A\nkind: B', 2, 'is a --- missing'],
  ['a:\n\tb: 1', 2, 'not tabs'],
  ['a: 1\n  b: 2', 1, 'check the indentation'],
  ['a:\n- *.example.com', 2, 'put it in quotes'],
  ['a: &x [*x]', 1, 'no anchor &x'],
  ['a: &x 1\n---\nb: *x', 3, 'no anchor &x'],
  ['a: 1\n<<: 1', 2, 'takes a map'],
  ['a: {{ .Values.a }}', 1, 'render it first'],
  ['```yaml\na: 1\n```', 1, 'Markdown fence'],
  ['a: 1\nb:\u00A02\nc: 3', 2, 'no-break space'],
  ['// a\n{\n  "a": 1\n}', 1, 'JSON has none'],
  ['a: [\nb\n]', 2, 'deeper than its key'],
  ['a: "b', 1, 'close the quote'],
  ['a: .inf', 1, 'JSON has no number .inf'],
])('refuses %j', (text, line, words) => {
  expect(read(text).at(-1)).toMatchObject([{ line, message: expect.stringContaining(words) }]);
});

test('JSON objects in a row keep their lines and columns', () => {
  expect(read('{"a": 1}\n{"b": 1} {"c": 1, "c": 2}').at(-1)).toMatchObject([{ line: 2, column: 19 }]);
});

test('a broken document does not hide the next', () => {
  expect(read('a: b: c\n---\nd: 1')).toMatchObject([[{ line: 1 }], { d: 1 }]);
});

test('a flood of stray brackets is reported once', () => {
  expect(read(']'.repeat(MAX_TOKENS + 1))).toMatchObject([[{ line: 1, column: 1 }]]);
});

function bomb(levels: number, level: (alias: string) => string) {
  const lines = Array.from({ length: levels }, (_, n) => `a${n + 1}: &a${n + 1} ${level(`*a${n}`)}`);
  return `a0: &a0 {a: b}\n${lines.join('\n')}\n`;
}
const stairs = (lines: number, levels: number) =>
  Array.from({ length: lines }, (_, n) => `${'  '.repeat(n * levels)}${'- '.repeat(levels)}\n`).join('');
const tenfold = (alias: string) => `[${Array(10).fill(alias).join(', ')}]`;

test.each([
  ['an alias bomb', 'aliases expand', bomb(30, tenfold)],
  ['a merge bomb', 'aliases expand', bomb(30, (alias) => `{a: {<<: ${alias}}, b: {<<: ${alias}}}`)],
  ['many small bombs', 'aliases expand', `${bomb(4, tenfold)}---\n`.repeat(20)],
  ['a long chain of aliases', 'aliases expand', bomb(5000, (alias) => `[${alias}]`)],
  ['a long text with many aliases', 'aliases expand', `- &a ${'a'.repeat(2 ** 19)}\n- ${tenfold('*a')}`],
  ['a huge text', 'larger than 4 MiB', '#'.repeat(MAX_BYTES + 1)],
  ['a flood of tokens', 'too many values', '\n'.repeat(MAX_TOKENS + 1)],
  ['deep brackets', 'levels deep', '['.repeat(100_000)],
  ['deep lists over many lines', 'levels deep', stairs(100, 100)],
  ['deep lists that end', 'levels deep', `${stairs(100, 100)}- b`],
  ['one level too many', 'levels deep', stairs(MAX_DEPTH + 1, 1)],
  ['deep lists', 'levels deep', '- '.repeat(100_000)],
])('stops at %s', (_, words, text) => {
  expect(() => readDocuments(text)).toThrow(words);
});

test('takes many aliases of a small anchor', () => {
  expect(read(`- &a {b: c}\n${'- *a\n'.repeat(1000)}`)).toEqual([Array(1001).fill({ b: 'c' })]);
});

test('any value is read back from JSON and from quoted YAML', () => {
  const property = fc.property(fc.jsonValue({ maxDepth: 3 }), (value) => {
    const json = JSON.stringify({ value });
    const yaml = stringify(JSON.parse(json), { defaultStringType: 'QUOTE_DOUBLE' });
    expect(read(`${json}\n---\n${yaml}`)).toEqual([JSON.parse(json), JSON.parse(json)]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
