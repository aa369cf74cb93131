import { behavesLikeACluster } from './behaviours.js';
import { useTenant } from './tenant-target.js';

behavesLikeACluster(useTenant('host-placed', { workers: 0, domain: 'tenant.test' }));
