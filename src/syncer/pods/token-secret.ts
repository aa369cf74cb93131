import { DOMAIN } from '../../api/labels.js';
import type { Secret } from '../../kube/resources.js';

export const REFRESH_ANNOTATION = `${DOMAIN}/refresh-at`;

export const holdsTokens = ({ metadata }: Secret): boolean => metadata.annotations?.[REFRESH_ANNOTATION] !== undefined;
