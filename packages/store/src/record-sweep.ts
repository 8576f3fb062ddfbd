/** Which activation records go. The limits are the whole installation's, and the namespaces share them fairly. */
import type { Retention } from "./retention.ts";

const PAGE_RECORDS = 100;

interface Amount {
  count: number;
  bytes: number;
}

interface StoredRecord {
  start: number;
  bytes: number;
}

/** What a sweep needs of a store. `Stored` also has whatever the store needs in order to remove a record. */
export interface RecordShelf<Stored extends StoredRecord> {
  usage(): Promise<(Amount & { namespace: string })[]>;
  oldest(namespace: string, limit: number): Promise<Stored[]>;
  remove(records: Stored[]): Promise<void>;
}

/**
 * The most that any one user may keep, if all are to fit in `limit`. What a small user does not need of an equal part
 * goes to the others, so a user who is alone has it all, and nobody is cut below an equal part.
 */
export function fairShare(uses: number[], limit: number): number {
  let left = limit;
  for (const [index, use] of uses.toSorted((one, other) => one - other).entries()) {
    const equalPart = left / (uses.length - index);
    if (use > equalPart) return equalPart;
    left -= use;
  }
  return Number.POSITIVE_INFINITY;
}

export async function sweepRecords<Stored extends StoredRecord>(
  shelf: RecordShelf<Stored>,
  now: number,
  { activationMs, activationCount, activationBytes }: Retention,
): Promise<void> {
  const usage = await shelf.usage();
  const shareOf = (measure: keyof Amount, limit: number): number =>
    fairShare(
      usage.map((amount) => amount[measure]),
      limit,
    );
  const share = { count: shareOf("count", activationCount), bytes: shareOf("bytes", activationBytes) };
  for (const { namespace, ...left } of usage) {
    await removeOldest(shelf, namespace, ({ start, bytes }) => {
      const fits = left.count <= share.count && left.bytes <= share.bytes;
      if (fits && start >= now - activationMs) return false;
      left.count--;
      left.bytes -= bytes;
      return true;
    });
  }
}

export const removeRecordsOf = <Stored extends StoredRecord>(
  shelf: RecordShelf<Stored>,
  namespace: string,
): Promise<void> => removeOldest(shelf, namespace, () => true);

/** Removes records, oldest first, up to the first that need not go. */
async function removeOldest<Stored extends StoredRecord>(
  shelf: RecordShelf<Stored>,
  namespace: string,
  mustGo: (record: Stored) => boolean,
): Promise<void> {
  for (;;) {
    const page = await shelf.oldest(namespace, PAGE_RECORDS);
    const firstKept = page.findIndex((record) => !mustGo(record));
    const unwanted = firstKept < 0 ? page : page.slice(0, firstKept);
    if (unwanted.length > 0) await shelf.remove(unwanted);
    if (unwanted.length < PAGE_RECORDS) return;
  }
}
