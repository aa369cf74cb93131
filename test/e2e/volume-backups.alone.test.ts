import { afterAll, beforeAll, describe } from '@jest/globals';
import { startS3 } from '../support/s3.js';
import { useLab } from '../support/suite.js';
import { createTenant } from '../support/tenant.js';
import { testCommands } from './volume-backups/commands.js';
import { testFailures } from './volume-backups/failures.js';
import { addClaims, type Setting } from './volume-backups/files.js';
import { testRestores } from './volume-backups/restores.js';
import { testSchedules } from './volume-backups/schedules.js';
import { addStorageSecrets } from './volume-backups/support.js';

// It runs alone, because it kills the manager. Each test goes on from the one before.

const setting = {} as Setting;
afterAll(() => setting.s3?.stop());
const newNamespace = useLab('volume-backups');

beforeAll(async () => {
  setting.s3 = await startS3();
  setting.tenant = await createTenant({ namespace: await newNamespace(), name: 'demo' });
  await addStorageSecrets(setting.s3, setting.tenant.namespace);
  await addClaims(setting);
});

describe('backups and restores', () => testRestores(setting));
describe('commands and stops', () => testCommands(setting));
describe('failures', () => testFailures(setting));
describe('schedules', () => testSchedules(setting));
