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
    if (isMember) this.#add(item);
    else this.#delete(item);
  }

  /** Up to `count` different items, in random order, so that a tie among them falls at random. */
  sample(count: number, random: () => number): Item[] {
    const size = Math.min(count, this.size);
    for (let index = 0; index < size; index++) this.#swap(index, index + Math.floor(random() * (this.size - index)));
    return this.#items.slice(0, size);
  }

  #add(item: Item): void {
    if (this.#indexes.has(item)) return;
    this.#indexes.set(item, this.#items.length);
    this.#items.push(item);
  }

  #delete(item: Item): void {
    const index = this.#indexes.get(item);
    if (index === undefined) return;
    this.#swap(index, this.#items.length - 1);
    this.#items.pop();
    this.#indexes.delete(item);
  }

  #swap(one: number, other: number): void {
    const first = this.#items[one] as Item;
    const second = this.#items[other] as Item;
    this.#items[one] = second;
    this.#items[other] = first;
    this.#indexes.set(second, one);
    this.#indexes.set(first, other);
  }
}
