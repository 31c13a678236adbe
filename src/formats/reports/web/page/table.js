// A table that is sorted by the address, grows on demand, and is one stop for Tab.
import { button, make } from "./dom.js";
import { compare } from "./text.js";
/** @import { Address } from "./address.js" */

/** Appends the first items, and a button for more. @template T @param {Element} list @param {Element} holder @param {T[]} items @param {(item: T) => Node[]} draw @param {number} first @param {number} end */
export function appendSome(list, holder, items, draw, first, end) {
  list.append(...items.slice(first, end).flatMap(draw));
  if (end >= items.length) return;
  const more = button(`Show more of the other ${(items.length - end).toLocaleString("en-US")}`, () => {
    more.remove();
    const last = list.lastElementChild;
    appendSome(list, holder, items, draw, end, 2 * end);
    /** @type {HTMLElement} */ (last.nextElementSibling.querySelector("button, summary"))?.focus();
  });
  holder.append(more);
}

/** Makes it the one of its list's buttons that Tab reaches. @param {HTMLElement} cell */
export function makeTabStop(cell) {
  cell.closest("tbody, #tracks").querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
  cell.tabIndex = 0;
}

/** @param {KeyboardEvent} event */
export function moveByKey(event) {
  const cells = [.../** @type {Element} */ (event.currentTarget).querySelectorAll("button")];
  const place = cells.indexOf(/** @type {HTMLButtonElement} */ (event.target));
  const next = cells[{ ArrowUp: place - 1, ArrowDown: place + 1, Home: 0, End: cells.length - 1 }[event.key]];
  if (!next || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  makeTabStop(next);
  next.focus();
}

/** @template T @typedef {{title: string, group?: string, isText?: boolean, key?: (item: T) => number | string}} Column */

/** @param {Column<never>[]} columns */
function groupRow(columns) {
  const row = make("tr");
  columns.forEach(({ group }, i) => {
    if (group && group === columns[i - 1]?.group) row.cells[row.cells.length - 1].colSpan++;
    else row.append(group ? make("th", { className: "group" }, group) : make("td"));
  });
  return row;
}

/**
 * @template T
 * @param {{name: string, columns: Column<T>[], items: T[], draw: (item: T) => Node[], usualOrder?: string, shown?: T, atOnce?: number}} table
 * `shown` is drawn even if it is far down.
 * @param {Address} address
 */
export function makeTable({ name, columns, items, draw, usualOrder = "", shown, atOnce = 100 }, address) {
  const addressKey = `sort-${name.toLowerCase().replaceAll(" ", "-")}`;
  const order = address.get(addressKey) || usualOrder;
  const isFalling = order.startsWith("-");
  const sorted = columns[Math.abs(Number(order)) - 1];
  if (sorted?.key) items = items.map((item) => ({ item, key: sorted.key(item) })).sort((a, b) => compare(a.key, b.key) * (isFalling ? -1 : 1)).map(({ item }) => item);
  const titles = columns.map((column, i) => {
    const rises = column === sorted ? isFalling : column.isText;
    const sort = () => {
      address.go({ [addressKey]: String(rises ? i + 1 : -i - 1) });
      document.getElementById(`${addressKey}-${i}`).focus();
    };
    const title = column.key ? make("button", { id: `${addressKey}-${i}`, onclick: sort }, column.title) : column.title;
    return make(column.title ? "th" : "td", { className: column.isText ? "text" : "", ariaSort: column !== sorted ? null : isFalling ? "descending" : "ascending" }, title);
  });
  const body = make("tbody", { onkeydown: moveByKey });
  const head = make("thead", {}, ...(columns.some(({ group }) => group) ? [groupRow(columns)] : []), make("tr", {}, ...titles));
  const holder = make("div", { className: "scrolls", role: "region", ariaLabel: name }, make("table", {}, head, body));
  appendSome(body, holder, items, draw, 0, Math.max(atOnce, items.indexOf(shown) + 10));
  if (body.querySelector("button")) makeTabStop(body.querySelector("button"));
  else holder.tabIndex = 0;
  return holder;
}

/** A cell's button, which the arrow keys reach. @param {string} text @param {() => void} onclick */
export const rowButton = (text, onclick) => Object.assign(button(text, onclick, "name"), { tabIndex: -1 });
