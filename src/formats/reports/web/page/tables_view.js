// The tables that the command line made: of cache lines, with their pictures, or of changes.
import { byId, make, sentence, threadParts, watcher } from "./dom.js";
import { outline, svgElement } from "./flame.js";
import { finding } from "./report.js";
import { textMatcher } from "./search.js";
import { makeTable, rowButton } from "./table.js";
/** @import { Address } from "./address.js" */
/** @import { Report } from "./report.js" */

/**
 * @typedef {{title: string, columns: {title: string, group: string, isText: number}[], rows: string[][]}} Grid A row starts with its kind.
 * @typedef {{verdicts: string[], heat: string, threads: {name: string, bytes: string}[]}} CacheLine
 */

/** A thread's bytes are "w" where it wrote, and else "r" where it read. @param {string} bytes */
function bytePicture(bytes) {
  const runs = (/** @type {string} */ letter) => [...bytes.matchAll(new RegExp(`${letter}+`, "g"))].map((run) => `${run.index} to ${run.index + run[0].length - 1}`);
  const words = [["writes", runs("w")], ["reads", runs("r")]].filter(([, ranges]) => ranges.length).map(([verb, ranges]) => `${verb} bytes ${[ranges].flat().join(", ")}`);
  const picture = svgElement("svg", { viewBox: `0 0 ${bytes.length} 10`, preserveAspectRatio: "none", role: "img", "aria-label": words.join("; ") });
  const cells = (/** @type {string} */ letter, /** @type {number} */ height) => [...bytes].map((byte, x) => (!letter || byte === letter ? outline(x, 10 - height, x % 8 === 7 ? 0.7 : 0.9, height) : "")).join("");
  picture.append(svgElement("path", { class: "untouched", d: cells("", 10) }), svgElement("path", { class: "written", d: cells("w", 10) }), svgElement("path", { class: "read", d: cells("r", 5) }));
  return picture;
}

/** @param {CacheLine} line */
function lineCard({ verdicts, heat, threads }) {
  const titles = (verdicts.length ? verdicts : ["shared, with no verdict"]).map((text) => make("h2", {}, text[0].toUpperCase() + text.slice(1)));
  const offsets = Array.from({ length: threads[0].bytes.length / 8 }, (_, i) => make("span", {}, String(8 * i)));
  const rows = threads.flatMap(({ name, bytes }) => [make("span", { className: "thread", title: name }, ...threadParts(name)), bytePicture(bytes)]);
  const keys = make("span", {}, make("span", { className: "key written" }, "writes"), make("span", { className: "key read" }, "reads"));
  const picture = make("div", { className: "bytes" }, make("span", { className: "faint" }, "Byte"), make("div", { className: "offsets" }, ...offsets), ...rows);
  return make("article", { className: "cache-line" }, ...titles, make("p", { className: "faint" }, heat, keys), picture);
}

/** On a narrow screen, the name must not be the last to be seen. @param {Grid} grid @returns {Grid} */
function withNameFirst(grid) {
  if (grid.columns.at(-1)?.title !== "Function") return grid;
  const turned = (/** @type {any[]} */ cells) => [cells.at(-1), cells.at(-2), ...cells.slice(0, -2)];
  return { ...grid, columns: turned(grid.columns), rows: grid.rows.map(([kind, ...cells]) => [kind, ...turned(cells)]) };
}

/** A row keeps the remarks that follow it. Tables with headings have an order of their own. @param {Grid} grid @param {Address} address */
function gridTable(grid, address) {
  const matches = textMatcher(address.get("search"));
  const columns = grid.columns.length ? grid.columns : [{ title: "", group: "", isText: 1 }, { title: "", group: "", isText: 0 }];
  const sorts = grid.columns.length && !grid.rows.some(([kind]) => kind === "heading");
  const items = /** @type {string[][][]} */ ([]);
  for (const row of grid.rows) {
    if (row[0] === "remark" && items.length) items.at(-1).push(row);
    else items.push([row]);
  }
  const drawCell = (/** @type {string} */ text, /** @type {Grid["columns"][0]} */ { title, isText }) => {
    const find = () => address.go(finding(text));
    return make("td", { className: !title ? `fact ${isText ? "text" : ""}` : isText ? "text" : "" }, title === "Function" ? rowButton(text, find) : text);
  };
  const drawRow = (/** @type {string[]} */ [kind, ...cells]) =>
    make("tr", { className: kind }, ...(kind === "remark" ? [make("td", { colSpan: columns.length }, cells[0])] : columns.map((column, i) => drawCell(cells[i] ?? "", column))));
  const keyed = columns.map(({ title, group, isText }, i) => {
    const key = (/** @type {string[][]} */ [row]) => (isText ? (row[i + 1] ?? "") : Number(row[i + 1]) || parseFloat(row[i + 1]?.replace("[", "")) || 0);
    return { title, group, isText: Boolean(isText), key: sorts ? key : undefined };
  });
  const kept = items.filter(([row]) => row[0] === "heading" || row.slice(1).some(matches));
  if (!kept.length) return sentence(address.get("search") ? `No results for ${address.get("search")}` : "None");
  return makeTable({ name: grid.title, columns: keyed, items: kept, draw: (rows) => rows.map(drawRow) }, address);
}

/** @param {Report} report */
export function startTablesView({ address, data }) {
  const cards = /** @type {CacheLine[]} */ (data.cacheLines ?? []).map(lineCard);
  const opening = data.cacheLines && !cards.length ? [sentence("No cache line is shared between threads.")] : cards;
  const differs = watcher();
  return {
    show() {
      if (!differs(String([...address.values].filter(([key]) => key === "search" || key.startsWith("sort-"))))) return;
      const tables = /** @type {Grid[]} */ (data.tables).flatMap((grid) => [make("h2", {}, grid.title), gridTable(withNameFirst(grid), address)]);
      byId("tables-view").replaceChildren(...opening, ...tables);
    },
  };
}
