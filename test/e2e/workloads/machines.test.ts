import { behavesLikeACluster } from './behaviours.js';
import { useTenant } from './tenant-target.js';

behavesLikeACluster(useTenant('machines', { workers: 3, domain: 'cluster.local' }));
