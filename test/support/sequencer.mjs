// From the list that `hack/test` prints. The first match counts.
const SLOWEST_FIRST = [
  /e2e\/(volume-|database-drill)/,
  /e2e\/(day-two|sharing|sleep|cli\/lifecycle)\./,
  /e2e\/(control-plane|containers)\./,
  /provider\/(etcd|administration|nodes|volumes|settings)\./,
  /provider\/(sharing|backups|deletion|contract|interruptions|maintenance)\./,
  /provider\/|e2e\/workloads\//,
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
