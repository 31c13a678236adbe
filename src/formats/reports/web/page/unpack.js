// Reads what packed_tree.c and packed_times.c write.
import { cssColour } from "./text.js";

/**
 * @typedef {{id: number, name: string, object: string, kind: string}} Fn
 * @typedef {{id: number, text: string, colour: string, fn: Fn | null}} Label A command has no function.
 * @typedef {{label: Label, file: number, line: number}} Site
 * @typedef {{all: Site[], own: Site[]}} Place The frames of one location, outermost first.
 * @typedef {{nodes: Int32Array, weights: Float64Array}} Weights
 * @typedef {Weights & {threads: Int32Array, steps: Int32Array, lengths: Int32Array}} Pieces
 * @typedef {ReturnType<typeof unpackTree>} Stacks
 */

const KINDS = ["", "inlined", "kernel", "JIT", "wait"];
export const COMMAND_COLOUR = "#cfd2d8";

/** @param {string} id */
export const readData = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

/** @param {string} text */
function numbersOf(text) {
  let at = 0;
  return () => {
    let number = 0;
    for (let scale = 1, digit = 32; digit >= 32; scale *= 32) {
      digit = text.charCodeAt(at++) - 63;
      number += (digit & 31) * scale;
    }
    return number;
  };
}

/** Nodes come depth first, and node 0 is the whole. @param {{tree: string, names: string[]}} data */
export function unpackTree({ tree, names }) {
  const next = numbersOf(tree);
  const functions = /** @type {Fn[]} */ ([]);
  const labels = /** @type {Label[]} */ ([]);
  const places = /** @type {Place[]} */ ([]);
  const readFunction = (id = next()) => (functions[id] ??= { id, name: names[next()], object: names[next()], kind: KINDS[next()] });
  const readLabel = (id = next()) => (labels[id] ??= { id, text: names[next()], colour: cssColour(next()), fn: readFunction() });
  const readSites = () => {
    const sites = [];
    for (let line; (line = next() - 1) >= 0; ) sites.push({ line, file: line ? next() : -1, label: readLabel() });
    return sites.reverse();
  };
  const readPlace = (all = readSites()) => ({ all, own: next() ? readSites() : all });

  const count = next();
  const parents = new Int32Array(count);
  const placeAt = new Int32Array(count);
  const commands = [];
  for (let node = 1; node < count; node++) {
    const number = next();
    let parent = node - 1;
    for (let climb = number & 1 ? next() : 0; climb; climb--) parent = parents[parent];
    parents[node] = parent;
    placeAt[node] = number >> 1;
    if (!parent) commands.push(node);
    else if (placeAt[node] === places.length) places.push(readPlace());
  }
  for (const node of commands) {
    const label = { id: labels.length, text: names[placeAt[node]], colour: COMMAND_COLOUR, fn: /** @type {Fn} */ (null) };
    const all = label.text ? [{ label, file: -1, line: 0 }] : [];
    labels.push(label);
    placeAt[node] = places.push({ all, own: all }) - 1;
  }
  return { functions, labels, places, parents, placeAt };
}

/** @param {string} text @returns {Weights} */
export function unpackWeights(text) {
  const next = numbersOf(text);
  const [count, unit] = [next(), next()];
  const [nodes, weights] = [new Int32Array(count), new Float64Array(count)];
  for (let i = 0, node = 0; i < count; i++) {
    nodes[i] = node += next();
    weights[i] = next() * unit;
  }
  return { nodes, weights };
}

/** Each piece is spread evenly over its steps. Node 0 has what the filters left out. @param {string} text @returns {Pieces} */
export function unpackPieces(text) {
  const next = numbersOf(text);
  const [count, unit] = [next(), next()];
  const [nodes, threads, steps, lengths] = [0, 0, 0, 0].map(() => new Int32Array(count));
  const weights = new Float64Array(count);
  for (let i = 0, node = 0, thread = 0, step = 0; i < count; i++) {
    const number = next();
    steps[i] = step = (number >> 2) + (number & 2 ? 0 : step);
    nodes[i] = node += number & 2 ? next() : 0;
    threads[i] = thread = number & 2 ? next() : thread;
    lengths[i] = number & 1 ? next() : 1;
    weights[i] = next() * unit;
  }
  return { nodes, weights, threads, steps, lengths };
}
