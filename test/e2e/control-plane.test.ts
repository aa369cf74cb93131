import { beforeAll, describe } from '@jest/globals';
import { useLab } from '../support/suite.js';
import { createTenant, type Tenant } from '../support/tenant.js';
import { doctorChecks } from './cli/doctor.js';
import { coreDns } from './control-plane/core-dns.js';
import { exposure } from './control-plane/exposure.js';
import { leases } from './control-plane/leases.js';
import { manager } from './control-plane/manager.js';
import { tenantDns } from './control-plane/tenant-dns.js';

const newNamespace = useLab('control-plane');
let tenant: Tenant;
const shared = () => tenant;

beforeAll(async () => {
  tenant = await createTenant({ namespace: await newNamespace(), name: 'demo' });
});

describe('the manager', () => {
  manager(shared);
});
describe('Cluster API', () => {
  coreDns(shared);
});
describe('Leases', () => {
  leases(shared);
});
describe('exposure', () => {
  exposure(shared);
});
describe("the tenant's DNS", () => {
  tenantDns(shared);
});
describe('capn doctor', () => {
  doctorChecks(shared, newNamespace);
});
