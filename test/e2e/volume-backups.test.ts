import { testBlockVolumes } from './volume-backups/block.js';
import { testCommands } from './volume-backups/commands.js';
import { useSetting } from './volume-backups/files.js';
import { testRestores } from './volume-backups/restores.js';
import { testSchedules } from './volume-backups/schedules.js';

const setting = useSetting('volume-backups');
testRestores(setting);
testCommands(setting);
testSchedules(setting);
testBlockVolumes(setting);
