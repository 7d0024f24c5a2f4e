// Undoes what a varied call does to the language's own prototypes, as with the path "constructor.prototype.a".
// Later calls would otherwise give results that no new process gives.

const makers = ["Object", "Array", "Function", "String", "Number", "Boolean", "Date", "RegExp", "Map", "Set", "Error", "Promise"];

class Builtins {
  /** @type {[object, Map<PropertyKey, PropertyDescriptor>][]} */
  #saved;

  /** @param {any} scope the global object of the tests */
  constructor(scope) {
    const prototypes = makers.map((name) => scope[name].prototype);
    // Every object leads to the methods of the first one, and every array to those of the second.
    const methods = prototypes.slice(0, 2).flatMap((prototype) => Object.values(Object.getOwnPropertyDescriptors(prototype)).map(({ value }) => value));
    this.#saved = [...prototypes, ...methods.filter((value) => typeof value === "function")]
      .map((object) => [object, new Map(Reflect.ownKeys(object).map((key) => [key, Reflect.getOwnPropertyDescriptor(object, key) ?? {}]))]);
  }

  /** Returns whether there was anything to undo. */
  restore() {
    let wasChanged = false;
    for (const [object, properties] of this.#saved) {
      for (const key of Reflect.ownKeys(object)) {
        if (!properties.has(key) && Reflect.deleteProperty(object, key)) wasChanged = true;
      }
      for (const [key, saved] of properties) {
        const now = Reflect.getOwnPropertyDescriptor(object, key);
        if ((!now || !Object.is(now.value, saved.value)) && Reflect.defineProperty(object, key, saved)) wasChanged = true;
      }
    }
    return wasChanged;
  }
}

module.exports = { Builtins };
