import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

// Not Date or the timers, which a test may fake.
const BUILT_INS = `Array, ArrayBuffer, BigInt, Boolean, Buffer, DataView, Error, Function, JSON, Map, Math, Number, Object,
  Promise, Reflect, RegExp, Set, String, Symbol, TypeError, Uint8Array, Uint32Array, WeakMap, WeakSet,
  encodeURIComponent, isNaN, parseInt`;

/** In jest's sandbox each use of a global goes through a proxy. A constant of the same name is found first. */
export default class Environment extends TestEnvironment {
  async setup() {
    await super.setup();
    runInContext(`const { ${BUILT_INS} } = globalThis;`, this.getVmContext());
  }
}
