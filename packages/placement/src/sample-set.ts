/** A set that can be sampled at a cost that does not grow with it. */
export class SampleSet<Item> {
  readonly #items: Item[] = [];
  readonly #indexes = new Map<Item, number>();

  get size(): number {
    return this.#items.length;
  }

  has(item: Item): boolean {
    return this.#indexes.has(item);
  }

  set(item: Item, isMember: boolean): void {
    const index = this.#indexes.get(item);
    if (isMember && index === undefined) this.#indexes.set(item, this.#items.push(item) - 1);
    if (isMember || index === undefined) return;
    this.#swap(index, this.#items.length - 1);
    this.#items.pop();
    this.#indexes.delete(item);
  }

  /** Up to `count` different items, in random order, so that a tie among them falls at random. */
  sample(count: number, random: () => number): Item[] {
    const size = Math.min(count, this.size);
    for (let index = 0; index < size; index++) this.#swap(index, index + Math.floor(random() * (this.size - index)));
    return this.#items.slice(0, size);
  }

  #swap(one: number, other: number): void {
    const [first, second] = [this.#items[one] as Item, this.#items[other] as Item];
    [this.#items[one], this.#items[other]] = [second, first];
    this.#indexes.set(second, one).set(first, other);
  }
}
