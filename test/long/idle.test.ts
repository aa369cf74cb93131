import { test } from '@jest/globals';
import { createOddTenant, expectQuiet } from '../support/quiet.js';
import { useLab } from '../support/suite.js';

const newNamespace = useLab('idle');

test('a settled cluster causes no write and no restart in ten minutes', async () => {
  await expectQuiet(await createOddTenant(await newNamespace()), 600);
}, 1_200_000);
