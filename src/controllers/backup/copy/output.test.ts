import { expect, test } from '@jest/globals';
import { progressIn } from './output.js';

test("a pass that has not counted its files leaves the volume's size alone", () => {
  const status = (more: object) => progressIn(JSON.stringify({ message_type: 'status', bytes_done: 5, ...more }));
  expect(status({ total_bytes: 9 })).toStrictEqual({ bytes: 9, copiedBytes: 5 });
  expect(status({})).toStrictEqual({ copiedBytes: 5 });
});

test('the comparison of a block device counts as progress, and says what it is', () => {
  expect(progressIn('{"message_type":"comparing","bytes_done":7}')).toEqual({
    copiedBytes: 7,
    message: expect.stringMatching(/whether it changes/),
  });
});
