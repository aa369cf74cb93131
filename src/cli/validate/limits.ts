/** More than the 3 MiB that the host takes in one request. Also the most that aliases may add to a file. */
export const MAX_BYTES = 4 * 2 ** 20;
export const TOO_LARGE = `larger than ${MAX_BYTES / 2 ** 20} MiB: split it, or check that it is a manifest`;

/** The parser's time and memory go by tokens, and a small file can be made of little else. */
export const MAX_TOKENS = 1_000_000;
export const MAX_DEPTH = 200;
