// The ways from a function to its other views, and out of all of them.
import { button, noResults } from "./dom.js";
import { finding, selecting } from "./report.js";
/** @import { Report } from "./report.js" */
/** @import { Fn } from "./unpack.js" */

/** @param {Report} report @param {Fn} fn @param {string} view The one that shows them. */
export function functionActions({ address, data }, fn, view) {
  const hide = (/** @type {string} */ key, /** @type {string} */ name) => () => address.go({ [key]: [...new Set([...address.values.getAll(key), name])], ...selecting(null) });
  const actions = [
    view !== "flame" && button("Flame graph", () => address.go({ ...finding(fn.name), ...selecting(fn) })),
    view !== "functions" && !data.verdict && button("Callers", () => address.go({ view: "functions", ...selecting(fn) })),
    view !== "source" && !data.verdict && button("Source", () => address.go({ view: "source", ...selecting(fn) })),
    button("Hide function", hide("hide", fn.name)),
    fn.object && button(`Hide ${fn.object}`, hide("hide-object", fn.object)),
  ];
  return actions.filter(Boolean);
}

/** The row of the selected function, or else of the hottest that the search finds. @param {Report} report */
export function rowInView({ rows, selected, search }) {
  const found = rows.filter(({ fn }) => (selected ? fn === selected : search.functions[fn.id]));
  return found.reduce((best, row) => ((row.self - best.self || row.total - best.total) > 0 ? row : best), found[0]);
}

/** Why rowInView has none. @param {Report} report */
export const whyNoRow = ({ selected, search }) => (selected ? `${selected.name} has no samples here.` : noResults(search.query));
