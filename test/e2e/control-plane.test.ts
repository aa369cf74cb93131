import { beforeAll, describe } from '@jest/globals';
import { useLab } from '../support/suite.js';
import { createTenant, type Tenant } from '../support/tenant.js';
import { doctorChecks } from './cli/doctor.js';
import { exposure } from './control-plane/exposure.js';

const newNamespace = useLab('control-plane');
let tenant: Tenant;
const shared = () => tenant;

beforeAll(async () => {
  tenant = await createTenant({ namespace: await newNamespace(), name: 'demo' });
});

describe('exposure', () => exposure(shared));
describe('capn doctor', () => doctorChecks(shared, newNamespace));
