// The frames of a flame graph. Each joins the nodes of one path of labels, when it is first wanted.
import { markedWeights } from "./search.js";
import { amount, compare, fixed, percent } from "./text.js";
import { COMMAND_COLOUR, unpackWeights } from "./unpack.js";
/** @import { Search } from "./search.js" */
/** @import { Tree } from "./tree.js" */
/** @import { Fn, Label } from "./unpack.js" */

export class Frame {
  /** @param {Label} label @param {Frame | null} parent @param {(frame: Frame, add: (node: number, weight: number) => void) => void} grow @param {Tree} tree */
  constructor(label, parent, grow, tree) {
    this.label = label;
    this.parent = parent;
    this.grow = grow;
    this.tree = tree;
    this.weight = 0;
    this.nodes = /** @type {number[]} */ ([]);
    this.weights = /** @type {number[]} */ ([]);
    this.known = /** @type {Frame[]} */ (null);
  }

  /** @param {number} node @param {number} weight */
  add(node, weight) {
    this.nodes.push(node);
    this.weights.push(weight);
    this.weight += weight;
    return this;
  }

  /** In no order. */
  get children() {
    if (this.known) return this.known;
    const { labels, stacks } = this.tree;
    const byLabel = /** @type {Map<number, Frame>} */ (new Map());
    this.grow(this, (node, weight) => {
      let child = byLabel.get(labels[node]);
      if (!child) byLabel.set(labels[node], (child = new Frame(stacks.labels[labels[node]], this, this.grow, this.tree)));
      child.add(node, weight);
    });
    return (this.known = [...byLabel.values()]);
  }

  /** @param {Float64Array} byNode */
  sum(byNode) {
    return this.nodes.reduce((sum, node) => sum + byNode[node], 0);
  }

  /** From the root's child down to this one. */
  get path() {
    const path = [];
    for (let frame = /** @type {Frame} */ (this); frame.parent; frame = frame.parent) path.push(frame);
    return path.reverse();
  }

  /** For the address. */
  get key() {
    return this.path.map(({ label }) => label.id.toString(36)).join(".");
  }

  /** Past any frames that are now hidden. @param {string} key */
  follow(key) {
    const ids = key.split(".").map((id) => parseInt(id, 36));
    const follow = (/** @type {number} */ end) => ids.reduce((frame, id) => frame.children.find(({ label, nodes }) => label.id === id && nodes[0] < end) ?? frame, /** @type {Frame} */ (this));
    const inOwnCode = follow(this.tree.firstKept);
    return inOwnCode.label.id === ids.at(-1) ? inOwnCode : follow(this.tree.count);
  }
}

/** @param {Frame} a @param {Frame} b */
export const byName = (a, b) => compare(a.label.text, b.label.text) || a.label.id - b.label.id;

/** One event's weights on a tree. Of a comparison, they are both sides' costs added. */
export class Graph {
  /**
   * @param {Tree} tree
   * @param {{self: Float64Array, total: Float64Array}} weights
   * @param {number} whole What shares are of.
   * @param {{unit: string, unitWeight?: number}} event
   * @param {{before: Float64Array, ramp: {points: number, grew: number, shrank: number}[]}} [comparison]
   */
  constructor(tree, { self, total }, whole, event, comparison) {
    this.tree = tree;
    this.self = self;
    this.total = total;
    this.whole = whole;
    this.event = event;
    this.comparison = comparison;
    this.root = this.downFrom({ id: -1, text: "all", colour: COMMAND_COLOUR, fn: null }).add(0, total[0]);
  }

  /** @param {Label} label */
  downFrom(label) {
    const { total, tree } = this;
    /** @type {Frame["grow"]} */
    const grow = ({ nodes }, add) => {
      for (const node of nodes) for (let child = node + 1; child < tree.ends[node]; child = tree.ends[child]) if (total[child]) add(child, total[child]);
    };
    return new Frame(label, null, grow, tree);
  }

  /** Callees count from a function's outermost frame in each stack, and callers from its innermost. @param {Fn} fn */
  around(fn) {
    const { total, tree } = this;
    const { parents, ends, labels, stacks } = tree;
    const isOfFunction = Uint8Array.from(stacks.labels, (label) => Number(label.fn === fn));
    const label = { ...stacks.labels[isOfFunction.indexOf(1)], text: fn.name };
    /** @type {Frame["grow"]} */
    const growUp = ({ nodes, weights }, add) => nodes.forEach((node, i) => weights[i] && parents[node] && add(parents[node], weights[i]));
    const [callers, callees] = [new Frame(label, null, growUp, tree), this.downFrom(label)];
    const open = []; // places among the callers' nodes
    for (let node = 1; node < tree.count; node++) {
      if (!isOfFunction[labels[node]] || !total[node]) continue;
      while (open.length && ends[callers.nodes[open.at(-1)]] <= node) open.pop();
      if (open.length) callers.weights[open.at(-1)] -= total[node];
      else callees.add(node, total[node]);
      open.push(callers.add(node, total[node]).nodes.length - 1);
    }
    callers.weight = callees.weight;
    return { callers, callees };
  }

  /** In percent of the base's cost. @param {number} weight @param {number} before */
  change(weight, before) {
    return this.whole ? (100 * (weight - 2 * before)) / this.whole : 0;
  }

  /** @param {number} weight @param {number} before Only of a comparison. */
  describe(weight, before) {
    const { unit, unitWeight } = this.event;
    if (!this.comparison) return `${percent(weight, this.whole)} (${amount(weight, this.event)})`;
    const cost = (/** @type {number} */ part) => fixed(part / unitWeight, unit === "%" ? 2 : 1) + unit;
    return `${cost(before)} \u2192 ${cost(weight - before)} (${signed(this.change(weight, before))} of ${unit === "%" ? "all" : "a run"})`;
  }

  /** @param {Frame} frame */
  beforeOf(frame) {
    return this.comparison ? frame.sum(this.comparison.before) : 0;
  }

  /** The figures come first, since a name may be long. @param {Frame} frame */
  describeFrame(frame) {
    const { text, fn } = frame.label;
    return `${this.describe(frame.weight, this.beforeOf(frame))} ${text}${fn?.kind ? ` (${fn.kind})` : ""}${fn?.object ? `, in ${fn.object}` : ""}`;
  }

  /** @param {Search} search */
  describeSearch(search) {
    const weigh = (/** @type {Float64Array} */ total, /** @type {Uint8Array} */ marks) => (total ? markedWeights(this.tree, total, marks)[0] : 0);
    return search.summary(this.tree, this.total, (marks) => this.describe(weigh(this.total, marks), weigh(this.comparison?.before, marks)));
  }
}

/** @param {number} points */
export const signed = (points) => (points <= -0.005 ? "-" : "+") + fixed(Math.abs(points), 2) + "%";

/**
 * Of all of an event's samples.
 * @param {Tree} tree
 * @param {{unit: string, weights: string, excluded?: number, before?: string, base?: number}} event
 * @param {Graph["comparison"]["ramp"]} ramp
 */
export function wholeGraph(tree, event, ramp) {
  const weights = tree.weigh(unpackWeights(event.weights));
  const comparison = event.before ? { before: tree.weigh(unpackWeights(event.before)).total, ramp } : undefined;
  return new Graph(tree, weights, event.base ?? weights.total[0] + event.excluded, event, comparison);
}
