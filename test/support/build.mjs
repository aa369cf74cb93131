import { execSync } from 'node:child_process';

/** The tests run the bundle, as users do. */
export default () => void execSync('npm run --silent build', { stdio: 'inherit' });
