// What functions and lines weigh, by the command line's rules. A sample counts once for each.
/** @import { Graph } from "./frames.js" */
/** @import { Fn } from "./unpack.js" */

/**
 * @typedef {object} FunctionRow
 * @property {Fn} fn
 * @property {number} self Goes to the symbol, as in stdio.
 * @property {number} total
 * @property {number} innermost Goes to the innermost inlined function, as in folded stacks.
 * @property {Map<Fn, number> | null} inlined Of `self`, by that function, where it is another.
 */

/** Those that have samples. @param {Graph} graph */
export function weighFunctions({ tree, self, total }) {
  const { labels, ends, inlineDepths, stacks } = tree;
  const rows = stacks.functions.map((fn) => /** @type {FunctionRow} */ ({ fn, self: 0, total: 0, innermost: 0, inlined: null }));
  const idOf = Int32Array.from(stacks.labels, ({ fn }) => fn?.id ?? -1);
  const countedUntil = new Int32Array(rows.length);
  const totals = new Float64Array(rows.length);
  for (let node = 1; node < tree.count; node = total[node] ? node + 1 : ends[node]) {
    const id = idOf[labels[node]];
    if (id < 0) continue;
    if (node >= countedUntil[id]) {
      totals[id] += total[node];
      countedUntil[id] = ends[node];
    }
    if (!self[node]) continue;
    const symbol = rows[idOf[labels[node - inlineDepths[node]]]];
    symbol.self += self[node];
    rows[id].innermost += self[node];
    if (inlineDepths[node]) (symbol.inlined ??= new Map()).set(rows[id].fn, (symbol.inlined.get(rows[id].fn) ?? 0) + self[node]);
  }
  return rows.filter((row) => (row.total = totals[row.fn.id]));
}

/** @template K @param {Map<K, number> | null} weights @returns {[K, number] | undefined} */
export const heaviestOf = (weights) => [...(weights ?? [])].sort((a, b) => b[1] - a[1])[0];

/**
 * @typedef {object} LineRow
 * @property {number} file @property {number} line
 * @property {number} own Of samples taken here, in inlined code too.
 * @property {number} total And in what it calls.
 * @property {Map<Fn, number>} callees
 * @property {number} countedUntil
 */

/** As `annotate` does, this takes all functions of that name. @param {Graph} graph @param {string} name */
export function weighLines({ tree, self, total }, name) {
  const { labels, ends, inlineDepths, sites, stacks } = tree;
  const isWanted = Uint8Array.from(stacks.labels, ({ fn }) => Number(fn?.name === name));
  const rows = /** @type {Map<string, LineRow>} */ (new Map());
  for (let node = 1; node < tree.count; node++) {
    if (!isWanted[labels[node]] || !total[node]) continue;
    const { file, line } = sites[node];
    const key = `${file}:${line}`;
    const row = rows.get(key) ?? rows.set(key, { file, line, own: 0, total: 0, callees: new Map(), countedUntil: 0 }).get(key);
    if (node >= row.countedUntil) {
      row.total += total[node];
      row.countedUntil = ends[node];
      for (let child = node + 1; child < ends[node]; child = ends[child]) {
        const { fn } = sites[child].label;
        if (total[child]) row.callees.set(fn, (row.callees.get(fn) ?? 0) + total[child]);
      }
    }
    while (inlineDepths[node + 1]) node++;
    row.own += self[node];
  }
  return [...rows.values()];
}
