// Stands in for the clock and for Math.random while calls are tried.
const { Chance } = require("./chance.cjs");

// Each part of a date differs after so many milliseconds.
const longAfter = 34_567_891_234;
// On a busy machine, so many milliseconds may pass between two readings of the clock.
const longPause = 250;
// A clock that is held still moves after so many readings, so that a loop which waits for it ends.
const readingsPerTick = 100;

/**
 * "still" gives each call the same time and the same random numbers, so that only a mutant makes two calls differ.
 * "later" is as on another day and on a busy machine, which shows what a test must not pin.
 * @typedef {"real" | "still" | "later"} Timing
 */

class Clock {
  /** @type {Timing} */
  #timing = "real";
  #readings = 0;
  #chance = new Chance();

  /** @param {any} scope the global object of the tests */
  constructor(scope) {
    const [real, random, start] = [scope.Date, scope.Math.random, scope.Date.now()];
    const now = () => {
      if (this.#timing === "still") return start + Math.floor(this.#readings++ / readingsPerTick);
      return real.now() + (this.#timing === "later" ? longAfter + ++this.#readings * longPause : 0);
    };
    scope.Date = new Proxy(real, {
      construct: (target, args, maker) => Reflect.construct(target, args.length > 0 ? args : [now()], maker),
      get: (target, key) => (key === "now" ? now : target[key]),
    });
    scope.Math.random = () => (this.#timing === "still" ? this.#chance.fraction() : random());
  }

  /** @param {Timing} timing */
  restart(timing) {
    [this.#timing, this.#readings, this.#chance] = [timing, 0, new Chance()];
  }
}

module.exports = { Clock };
