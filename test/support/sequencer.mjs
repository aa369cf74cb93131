// From the list that `hack/test` prints. The first match counts.
const SLOWEST_FIRST = [
  /provider\/(etcd|administration|sharing|nodes|volumes|backups)\./,
  /provider\/(interruptions|contract|settings|deletion|bounds)\./,
  /provider\//,
  /./,
];

/** Jest starts the largest files first, which can leave a slow one to run alone at the end. */
export default class SlowestFirst {
  sort(tests) {
    const rank = ({ path }) => SLOWEST_FIRST.findIndex((pattern) => pattern.test(path));
    return tests.toSorted((a, b) => rank(a) - rank(b) || a.path.localeCompare(b.path));
  }

  cacheResults() {}
}
