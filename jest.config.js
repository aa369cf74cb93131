const shared = {
  testEnvironment: '<rootDir>/test/support/jest-environment.mjs',
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023', experimental: { keepImportAttributes: true } } }] },
};

const onHost = { ...shared, globalSetup: '<rootDir>/test/support/build.mjs' };

// The files that need nothing of the lab, and change nothing that a host's other users would notice.
const PORTABLE = '{cli/lifecycle,containers,workloads/host-placed,workloads/machines}';

export default {
  // Only a ceiling: every wait in a test has its own, shorter deadline and says what it waited for.
  testTimeout: 1_200_000,
  reporters: ['default', ...(process.env.CAPN_TEST_SUMMARY ? ['<rootDir>/test/support/summary-reporter.mjs'] : [])],
  projects: [
    { ...shared, displayName: 'unit', testMatch: ['<rootDir>/{src,hack,bench}/**/*.test.ts'] },
    {
      ...onHost,
      displayName: 'integration',
      setupFiles: ['<rootDir>/test/support/in-process/environment.mjs'],
      testMatch: ['<rootDir>/test/integration/**/*.test.ts'],
    },
    { ...onHost, displayName: 'e2e', testMatch: ['<rootDir>/test/e2e/**/*.test.ts'] },
    { ...onHost, displayName: 'host', testMatch: [`<rootDir>/test/e2e/${PORTABLE}.test.ts`] },
    { ...onHost, displayName: 'long', testMatch: ['<rootDir>/test/long/**/*.test.ts'] },
  ],
};
