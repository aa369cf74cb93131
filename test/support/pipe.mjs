// node pipe.mjs FROM TO: passes connections on, until its input ends. Each is HOST:PORT or a socket's path.
import { connect, createServer } from 'node:net';

const [from, to] = process.argv.slice(2).map((text) => {
  const [host, port] = text.split(':');
  return port ? { host, port: Number(port) } : { path: text };
});
createServer((near) => {
  const far = connect(to).on('error', () => near.destroy());
  near.on('error', () => far.destroy());
  near.pipe(far).pipe(near);
}).listen(from, () => console.log('listening'));
process.stdin.resume().on('end', () => process.exit());
