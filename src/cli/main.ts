import { basename } from 'node:path';
import { messageOf } from '../kube/errors.js';
import { createProgram } from './program.js';

// A reader such as `head` may leave early. That is no error of ours.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

// One file serves as capn, as kubectl's plugin, and as the program that kubectl asks to complete the plugin's words.
const [, path = '', ...args] = process.argv;
const calledAs = basename(path);
try {
  const program = createProgram(calledAs.startsWith('kubectl') ? 'kubectl nested' : 'capn');
  await program.parseAsync(calledAs === 'kubectl_complete-nested' ? ['__complete', ...args] : args, { from: 'user' });
} catch (error) {
  // Some of the text may be a tenant's, and must not send escape codes to the terminal. Our own colours and line ends stay.
  process.stderr.write(`error: ${messageOf(error).replace(/(?!\n|\p{Cc}\[\d+m)\p{Cc}/gu, ' ')}\n`);
  process.exitCode = 1;
}
