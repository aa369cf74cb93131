const shared = {
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023', experimental: { keepImportAttributes: true } } }] },
};

const onHost = { ...shared, globalSetup: '<rootDir>/test/support/build.mjs' };

// The files that need nothing of the lab, and change nothing that a host's other users would notice.
const PORTABLE = '{add-ons,cli/lifecycle,deletion,workloads/host-placed,workloads/machines}';

// The files that `make test` leaves to `make test-long`, since all of them take over an hour on two cores.
const DEFERRED = [
  'certificates',
  'cli/doctor',
  'contract.alone',
  'day-two/cluster-class',
  'day-two/members',
  'day-two/rotation',
  'day-two/settings',
  'diagnosis.alone',
  'exposure',
  'installation.last',
  'interruptions.alone',
  'sharing/offers',
  'syncing/machines',
  'syncing/mirrored-nodes.alone',
  'unusual-hosts',
].map((name) => `/test/e2e/${name}.test.ts`);

export default {
  // Only a ceiling: every wait in a test has its own, shorter deadline and says what it waited for.
  testTimeout: 1_200_000,
  projects: [
    { ...shared, displayName: 'unit', testMatch: ['<rootDir>/{src,hack,bench}/**/*.test.ts'] },
    {
      ...onHost,
      displayName: 'integration',
      setupFiles: ['<rootDir>/test/support/in-process/environment.mjs'],
      testMatch: ['<rootDir>/test/integration/**/*.test.ts'],
    },
    { ...onHost, displayName: 'e2e', testMatch: ['<rootDir>/test/e2e/**/*.test.ts'], testPathIgnorePatterns: DEFERRED },
    { ...onHost, displayName: 'deferred', testMatch: DEFERRED.map((path) => `<rootDir>${path}`) },
    { ...onHost, displayName: 'host', testMatch: [`<rootDir>/test/e2e/${PORTABLE}.test.ts`] },
    { ...onHost, displayName: 'long', testMatch: ['<rootDir>/test/long/**/*.test.ts'] },
  ],
};
