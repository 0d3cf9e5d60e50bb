// Turns the sidecar's running totals into rates over the last two minutes.

export const SLOT_SECONDS = 2;
export const SLOTS = 60;

export class History {
  #instance;
  #time;
  #totals = new Map();
  /** The oldest first. Each maps a series to its rates, or is null for a time that nobody watched. */
  #slots = Array(SLOTS).fill(null);

  /** `totals` maps each series to its counts by name. */
  add(instance, totals, time) {
    const seconds = (time - (this.#time ?? time)) / 1000;
    const steps = Math.min(Math.round(seconds / SLOT_SECONDS), SLOTS);
    if (instance !== this.#instance) {
      this.#push(null, steps);
      this.#totals = new Map([...totals].map(([series, counts]) => [series, { ...counts }]));
    } else if (steps > 0) {
      const rates = new Map([...totals].map(([series, counts]) => [series, this.#advance(series, counts, seconds)]));
      // After a long silence, an average would show a steady rate that never was.
      this.#push(steps > 5 ? null : rates, steps);
    } else return;
    [this.#instance, this.#time] = [instance, time];
  }

  /** For each slot, the rates of these series added up. */
  rates(...names) {
    return this.#slots.map((slot) => slot && sum(names.map((series) => slot.get(series))));
  }

  // A total can dip for a moment while it is read, so each is measured from the highest it has been.
  #advance(series, counts, seconds) {
    const highest = this.#totals.get(series) ?? {};
    const rates = {};
    for (const [name, count] of Object.entries(counts)) {
      rates[name] = Math.max(0, count - (highest[name] ?? 0)) / seconds;
      highest[name] = Math.max(count, highest[name] ?? 0);
    }
    this.#totals.set(series, highest);
    return rates;
  }

  #push(slot, steps) {
    this.#slots = [...this.#slots, ...Array(steps).fill(slot)].slice(-SLOTS);
  }
}

export function sum(counts) {
  const total = {};
  for (const [name, count] of counts.flatMap((each) => Object.entries(each ?? {}))) {
    total[name] = (total[name] ?? 0) + count;
  }
  return total;
}
