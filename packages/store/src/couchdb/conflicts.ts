/**
 * On several nodes, the copies of a document can be changed apart: by two writers at once, or on both sides of a split.
 * CouchDB then keeps every branch, and serves the longest that is not deleted. That may be one that nobody was told had
 * succeeded, so a deploy could be lost, or a deleted key return.
 *
 * Here the branch that was written last stands, even if it is a deletion. A write that too few nodes took is reported
 * as failed, and taken back with the old content's time, so it loses to any that was acknowledged.
 */

export const CONFLICT_VIEWS = {
  conflicts: { map: "function (doc) { if (doc._conflicts || doc._deleted_conflicts) emit(null, null); }" },
};

interface Leaf {
  _rev?: string;
  _deleted?: boolean;
  writtenAt?: number;
}

/** Of a document's branches, those to delete. Every host that looks makes the same choice. */
export function losingRevisions(leaves: Leaf[]): Leaf[] {
  const [, ...others] = leaves.toSorted(
    (one, other) =>
      (other.writtenAt ?? 0) - (one.writtenAt ?? 0) ||
      Number(one._deleted ?? false) - Number(other._deleted ?? false) ||
      (String(one._rev) < String(other._rev) ? 1 : -1),
  );
  return others.filter(({ _deleted }) => !_deleted);
}
