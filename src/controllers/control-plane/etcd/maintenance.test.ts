import { expect, test } from '@jest/globals';
import { nextToDefragment } from './maintenance.js';

const MIB = 2 ** 20;
const member = (file: number, used: number, isLeader = false) => ({
  isLeader,
  contact: { fileBytes: file * MIB, usedBytes: used * MIB },
});

test.each([
  ['a small file', [member(90, 5)], -1],
  ['a mostly empty file', [member(300, 100)], 0],
  ['a mostly used file', [member(700, 500)], -1],
  ['a file near the quota, with room to gain', [member(900, 700)], 0],
  ['a file near the quota, with none', [member(900, 880)], -1],
  ['the leader last', [member(300, 10, true), member(300, 10)], 1],
  ['none while one is away', [member(300, 10), { isLeader: false }], -1],
])('%s', (_name, members, expected) => {
  expect(nextToDefragment(members, 1000 * MIB)).toBe(members[expected]);
});
