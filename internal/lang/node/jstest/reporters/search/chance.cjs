// Makes random choices, which are the same in every search.

class Chance {
  #state = 1;

  /** Returns a number from 0 to just under 1. */
  fraction() {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return this.#state / 2 ** 32;
  }

  /** @param {number} times */
  oneIn(times) {
    return this.fraction() * times < 1;
  }

  /**
   * Returns undefined if there are no choices.
   * @template T
   * @param {T[]} choices
   */
  pick(choices) {
    return choices[Math.floor(this.fraction() * choices.length)];
  }

  /**
   * Mostly picks one of the first choices.
   * @template T
   * @param {T[]} choices
   */
  pickEarly(choices) {
    return choices[Math.floor(this.fraction() ** 2.5 * choices.length)];
  }

  /**
   * Mostly picks one of the last choices.
   * @template T
   * @param {T[]} choices
   */
  pickLate(choices) {
    return choices[choices.length - 1 - Math.floor(this.fraction() ** 2.5 * choices.length)];
  }
}

module.exports = { Chance };
