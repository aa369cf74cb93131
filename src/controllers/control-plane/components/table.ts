import type { ApiClient } from './api-client.js';
import { API_SERVER } from './api-server.js';
import { CONTROLLER_MANAGER } from './controller-manager.js';
import type { ComponentDefinition } from './definition.js';
import { ETCD } from './etcd.js';
import { SCHEDULER } from './scheduler.js';

/**
 * The components of a control plane, in the order in which they start and are updated. All that is done for each
 * component is derived from this table: see docs/internals/adding-a-component.md.
 */
export const COMPONENTS: readonly [ComponentDefinition, ComponentDefinition, ...ApiClient[]] = [
  ETCD,
  API_SERVER,
  CONTROLLER_MANAGER,
  SCHEDULER,
];

/** The components that need the API server. They may be neither started nor updated before it is. */
export const API_CLIENTS = COMPONENTS.slice(2) as readonly ApiClient[];
