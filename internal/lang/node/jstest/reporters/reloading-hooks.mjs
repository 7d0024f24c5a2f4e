/** @type {{runs: Int32Array, root: string}} */
let shared;

/** @param {typeof shared} data */
export function initialize(data) {
  shared = data;
}

/** @type {import("node:module").ResolveHook} */
export async function resolve(specifier, context, next) {
  const found = await next(specifier, context);
  if (!found.url.startsWith("file:")) return found;
  const isOwn = found.url.startsWith(shared.root) && !found.url.includes("/node_modules/", shared.root.length - 1);
  const run = shared.runs[isOwn ? 0 : 1];
  const url = new URL(found.url);
  if (run > 0) url.searchParams.set("mutbox", String(run));
  return { ...found, url: url.href };
}
