// What a search finds, and its weight. A sample counts once, however many of its frames match.
import { counted } from "./text.js";
/** @import { Tree } from "./tree.js" */
/** @import { Fn, Stacks } from "./unpack.js" */

export const SEARCH_HELP = 'Part of a name, "a whole name", /a pattern/ or object:name';

/** @param {string} query @returns {(text: string) => boolean} */
export function textMatcher(query) {
  const inner = query.slice(1, -1);
  if (/^".+"$/.test(query)) return (text) => text === inner;
  try {
    const pattern = /^\/.+\/$/.test(query) && new RegExp(inner);
    if (pattern) return (text) => pattern.test(text);
  } catch {
    // It is half typed, or is only text.
  }
  const lower = query.toLowerCase();
  return (text) => text.toLowerCase().includes(lower);
}

export class Search {
  /** An object's whole name finds that object, unless a function has the name too. @param {Stacks} stacks @param {string} query */
  constructor({ functions, labels }, query) {
    this.namesakes = functions.filter((fn) => fn.name === query);
    const isObject = query && !this.namesakes.length && functions.some((fn) => fn.object === query);
    const objectQuery = isObject ? `"${query}"` : /^object:\s*(.+)/.exec(query)?.[1];
    const matches = textMatcher(objectQuery ?? query);
    this.query = query;
    this.isOfObjects = Boolean(objectQuery);
    this.functions = functions.map((fn) => matches(objectQuery ? fn.object : fn.name));
    this.labels = Uint8Array.from(labels, ({ fn, text }) => Number(fn && (this.functions[fn.id] || (!objectQuery && text !== fn.name && matches(text)))));
  }

  /**
   * @param {Tree} tree
   * @param {Float64Array} total
   * @param {(marks: Uint8Array) => string} describe Gives the weight of the labels that are marked.
   */
  summary(tree, total, describe) {
    const found = /** @type {Set<Fn>} */ (new Set());
    const isSeen = new Uint8Array(this.labels.length);
    for (let node = 1; node < tree.count; node++) if (total[node]) isSeen[tree.labels[node]] = 1;
    for (const { id, fn } of tree.stacks.labels) if (isSeen[id] && this.labels[id]) found.add(fn);
    if (!found.size) return `No results for ${this.query}`;
    const names = new Set([...found].map((fn) => (this.isOfObjects ? fn.object : fn.name)));
    const what = names.size > 1 ? counted(names.size, this.isOfObjects ? "object" : "function") : [...names][0];
    if (names.size === 1 || !this.namesakes.some((fn) => found.has(fn))) return `${describe(this.labels)} in ${what}`;
    const exact = Uint8Array.from(tree.stacks.labels, ({ fn }) => Number(fn?.name === this.query));
    return `${describe(this.labels)} in ${what}; ${describe(exact)} in ${this.query}`;
  }
}

/** By node, the weight of the samples that have a marked label there or below. @param {Tree} tree @param {Float64Array} total @param {Uint8Array} marks */
export function markedWeights({ count, parents, labels }, total, marks) {
  const weights = new Float64Array(count);
  for (let node = count - 1; node > 0; node--) weights[parents[node]] += marks[labels[node]] ? (weights[node] = total[node]) : weights[node];
  return weights;
}
