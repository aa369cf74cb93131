/** Returns a function that runs pieces of work with the same key one after another. */
export function turnsByKey(): (key: string, work: () => Promise<void>) => Promise<void> {
  const latest = new Map<string, Promise<void>>();
  return (key, work) => {
    const turn = (latest.get(key) ?? Promise.resolve()).then(work, work).finally(() => {
      if (latest.get(key) === turn) latest.delete(key);
    });
    latest.set(key, turn);
    return turn;
  };
}
