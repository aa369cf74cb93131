import { writeFile } from 'node:fs/promises';
import { generatedFiles } from './generated-files.js';

for (const [path, text] of generatedFiles()) await writeFile(path, text);
