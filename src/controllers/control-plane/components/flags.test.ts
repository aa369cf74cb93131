import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { renderFlags } from './flags.js';

const own = { single: 'ours', list: ['a', 'b'], address: { variable: 'POD_IP' } };

test('our flags come first', () => {
  expect(renderFlags(own, [{ name: 'v', value: '2' }])).toEqual([
    '--single=ours',
    '--list=a,b',
    '--address=$(POD_IP)',
    '--v=2',
  ]);
});

test("the user's flag replaces ours, or adds to our list", () => {
  const extra = Object.keys(own).map((name) => ({ name, value: 'theirs' }));
  expect(renderFlags(own, extra)).toEqual(['--list=a,b', '--single=theirs', '--list=theirs', '--address=theirs']);
});

test('a value reaches the process as it was written', () => {
  const expandAsKubelet = (argument: string) =>
    argument.replace(/\$\$|\$\(POD_IP\)/g, (found) => (found === '$$' ? '$' : '10.0.0.1'));
  const piece = fc.constantFrom('$', '$(POD_IP)', '$&', ' ', '\n', '"', '=', ',', '010', '1e3', 'true', 'é');
  const property = fc.property(fc.string({ unit: piece }), (value) => {
    const rendered = renderFlags({ ours: value }, [{ name: 'theirs', value }]);
    expect(rendered.map(expandAsKubelet)).toEqual([`--ours=${value}`, `--theirs=${value}`]);
  });
  fc.assert(property, { seed: 1 });
});
