// The profile as the address asks for it. Each step is worked out again only if its inputs change.
import { memo } from "./dom.js";
import { Graph, wholeGraph } from "./frames.js";
import { Search } from "./search.js";
import { Tree } from "./tree.js";
import { readData, unpackPieces, unpackTree } from "./unpack.js";
import { weighFunctions } from "./weights.js";
/** @import { Address } from "./address.js" */
/** @import { Fn, Pieces } from "./unpack.js" */

/** The steps from `first` up to `end`, of one thread or of all. @param {Pieces} pieces @param {number} first @param {number} end @param {number} thread */
function cutPieces({ nodes, weights, threads, steps, lengths }, first, end, thread) {
  const kept = new Float64Array(nodes.length);
  let whole = 0;
  for (let i = 0; i < nodes.length; i++) {
    const overlap = Math.min(end, steps[i] + lengths[i]) - Math.max(first, steps[i]);
    if (overlap <= 0) continue;
    whole += (weights[i] / lengths[i]) * overlap;
    if (thread < 0 || threads[i] === thread) kept[i] = (weights[i] / lengths[i]) * overlap;
  }
  return { nodes, weights: kept, whole };
}

export class Report {
  /** @param {Address} address */
  constructor(address) {
    this.address = address;
    this.data = readData("data");
    /** @type {{step: number, steps: number, first: number, threads: {name: string, tid: number}[], events: string[]} | null} */
    this.times = readData("times");
    this.stacks = unpackTree(this.data);
    this.pieces = /** @type {Pieces[]} */ ([]);
    this.treeFor = memo((/** @type {boolean} */ ownOnly, /** @type {string} */ hidden) => {
      const [names, objects] = JSON.parse(hidden).map((/** @type {string[]} */ list) => new Set(list));
      return new Tree(this.stacks, ownOnly, (fn) => names.has(fn.name) || objects.has(fn.object));
    });
    this.graphFor = memo(this.weigh.bind(this));
    this.searchFor = memo((/** @type {string} */ query) => new Search(this.stacks, query));
    this.rowsFor = memo(weighFunctions);
  }

  /** @param {number} event */
  piecesOf(event) {
    return (this.pieces[event] ??= unpackPieces(this.times.events[event]));
  }

  /** @param {Tree} tree @param {number} place @param {number} first @param {number} end @param {number} thread */
  weigh(tree, place, first, end, thread) {
    const event = this.data.events[place];
    if (end < 0) return wholeGraph(tree, event, this.data.ramp);
    const cut = cutPieces(this.piecesOf(place), first, end, thread);
    return new Graph(tree, tree.weigh(cut), cut.whole + (this.range || this.knowsExcludedTimes ? 0 : event.excluded), event);
  }

  /** An archive does not say when the samples that its filters left out were taken. */
  get knowsExcludedTimes() {
    return !this.event.excluded || this.piecesOf(this.eventPlace).nodes[0] === 0;
  }

  /** Events may share a name, so later ones have their place too. @param {number} place */
  eventKey(place) {
    const { name } = this.data.events[place];
    return this.data.events.findIndex((/** @type {{name: string}} */ event) => event.name === name) === place ? name : `${name} (${place + 1})`;
  }

  get eventPlace() {
    const key = this.address.get("event");
    return key ? Math.max(0, this.data.events.findIndex((/** @type {unknown} */ _, /** @type {number} */ place) => this.eventKey(place) === key)) : 0;
  }

  get event() {
    return this.data.events[this.eventPlace];
  }

  /** In seconds, as --time counts them. @param {number} step */
  timeOf(step) {
    return ((this.times.first + step) * this.times.step) / 1e9;
  }

  /** The first step and the one after the last, or null for all. @returns {[number, number] | null} */
  get range() {
    const ends = this.address.get("time").split(",").map(parseFloat);
    if (!this.times || ends.length !== 2 || ends.some(Number.isNaN)) return null;
    const [first, end] = ends.map((seconds) => Math.round((seconds * 1e9) / this.times.step) - this.times.first).map((step) => Math.min(Math.max(step, 0), this.times.steps));
    return [Math.min(first, end), Math.max(first, end)];
  }

  /** @param {number} thread */
  threadName(thread) {
    const { name, tid } = this.times.threads[thread];
    return tid < 0 ? name || "all threads" : `${name} (${tid})`.trim();
  }

  /** Or -1 for all. */
  get thread() {
    const name = this.address.get("thread");
    return name && this.times ? this.times.threads.findIndex((_, thread) => this.threadName(thread) === name) : -1;
  }

  get graph() {
    const { address, range, thread } = this;
    const tree = this.treeFor(Boolean(address.get("own")), JSON.stringify(["hide", "hide-object"].map((key) => address.values.getAll(key))));
    const [first, end] = range ?? [0, thread < 0 ? -1 : this.times.steps];
    return this.graphFor(tree, this.eventPlace, first, end, thread);
  }

  /** False sharing is the news, where there is any. */
  get view() {
    return this.address.get("view") || (this.data.cacheLines?.some((/** @type {{verdicts: string[]}} */ { verdicts }) => /^\w+ sharing/.test(verdicts[0])) ? "tables" : "flame");
  }

  /** The flame graph can show one function's frames, and leave the search as it is. */
  get search() {
    const sought = this.view === "flame" && this.address.get("frames-of");
    return this.searchFor(sought ? `"${sought}"` : this.address.get("search"));
  }

  get rows() {
    return this.rowsFor(this.graph);
  }

  /** The function that the address names. @returns {Fn | undefined} */
  get selected() {
    const [name, object, kind] = ["function", "object", "kind"].map((key) => this.address.get(key));
    const namesakes = name ? this.stacks.functions.filter((fn) => fn.name === name && (!object || fn.object === object)) : [];
    return namesakes.find((fn) => (fn.kind === "inlined") === Boolean(kind)) ?? namesakes[0];
  }
}

/** The change of address that selects a function. @param {Fn | null} fn */
export const selecting = (fn) => ({ function: fn?.name ?? "", object: fn?.object ?? "", kind: fn?.kind === "inlined" ? fn.kind : "" });

/** The change of address that shows the frames of a function. @param {string} name */
export const finding = (name) => ({ view: "flame", "frames-of": name, match: "1", zoom: "", frame: "" });
