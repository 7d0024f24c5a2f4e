import { byId, element } from "./dom.js";

const spareRows = 12;

/** @type {{list: HTMLElement, count: number, height: number, makeRow: (index: number) => HTMLElement, rows: Map<number, HTMLElement>} | undefined} */
let current;

/**
 * Makes the view's list. Only the rows near the screen exist, so its length costs nothing.
 * @param {string} className
 * @param {number} count
 * @param {number} height of a row, in pixels
 * @param {(index: number) => HTMLElement} makeRow
 */
export function virtualList(className, count, height, makeRow) {
  const list = element("div", `virtual ${className}`);
  list.style.height = `${count * height}px`;
  list.style.setProperty("--row", `${height}px`);
  current = { list, count, height, makeRow, rows: new Map() };
  return list;
}

/** On a phone, a table's row takes two lines. */
export const phone = matchMedia("(width < 560px)");
export const rowHeight = () => (phone.matches ? 58 : 38);

/** Rows that stay in sight are kept, and with them the focus and any selected text. */
export function drawRows() {
  if (!current?.list.isConnected) return;
  const { list, count, height, makeRow, rows } = current;
  const view = byId("view");
  const top = view.scrollTop - list.offsetTop;
  const first = Math.max(0, Math.floor(top / height) - spareRows);
  const end = Math.min(count, Math.ceil((top + view.clientHeight) / height) + spareRows);
  for (const [index, row] of rows) {
    if (index < first || index >= end) {
      row.remove();
      rows.delete(index);
    }
  }
  for (let index = end - 1; index >= first; index--) {
    if (rows.has(index)) continue;
    const row = makeRow(index);
    list.insertBefore(row, rows.get(index + 1) ?? null);
    rows.set(index, row);
  }
  list.style.paddingTop = `${first * height}px`;
}

/**
 * Scrolls to a row unless it is well in sight.
 * @param {number} index
 */
export function revealRow(index) {
  if (!current) return;
  const view = byId("view");
  const top = current.list.offsetTop + index * current.height;
  const seenAt = top - view.scrollTop;
  if (seenAt < 60 || seenAt > view.clientHeight - 3 * current.height) view.scrollTop = top - view.clientHeight / 3;
}
