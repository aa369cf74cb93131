import { testFailures } from './volume-backups/failures.js';
import { useSetting } from './volume-backups/files.js';
import { testRemovals } from './volume-backups/removals.js';

const setting = useSetting('volume-storage');
testRemovals(setting);
testFailures(setting);
