// The stacks with a node for each frame that is shown. Siblings may have the same label.
/** @import { Fn, Site, Stacks, Weights } from "./unpack.js" */

/** Commands and [cut] stand before a stack, and are no part of its code. @param {Site} site */
const isCode = (site) => Boolean(site.label.fn?.object);

export class Tree {
  /**
   * Nodes come depth first, so a node's subtree runs from it up to its end.
   * @param {Stacks} stacks
   * @param {boolean} ownOnly As with --own-code.
   * @param {(fn: Fn) => boolean} isHidden Such frames give their time to their callers.
   */
  constructor(stacks, ownOnly = false, isHidden = () => false) {
    const { places, placeAt, parents: stackParents } = stacks;
    const hidden = stacks.labels.map(({ fn }) => Boolean(fn) && isHidden(fn));
    const shown = (/** @type {Site[]} */ sites) => (sites.some(({ label }) => hidden[label.id]) ? sites.filter(({ label }) => !hidden[label.id]) : sites);
    const all = places.map((place) => shown(place.all));
    const own = ownOnly ? places.map((place) => shown(place.own)) : all;

    // A stack that has no own code is kept whole, so its nodes are added a second time.
    const isKept = new Uint8Array(placeAt.length).fill(Number(ownOnly));
    const hasOwn = ownOnly ? places.map((place) => place.own.some(isCode)) : [];
    let count = 1;
    for (let stack = 1; stack < placeAt.length; stack++) {
      if (ownOnly) isKept[stack] = isKept[stackParents[stack]] & Number(!hasOwn[placeAt[stack]]);
      count += own[placeAt[stack]].length + (isKept[stack] && all[placeAt[stack]].length);
    }

    this.stacks = stacks;
    this.count = count;
    const parents = (this.parents = new Int32Array(count));
    const labels = (this.labels = new Int32Array(count));
    const ends = (this.ends = new Int32Array(count));
    /** How many frames a node is inlined into; the first of them is its symbol. */
    const inlineDepths = (this.inlineDepths = new Uint16Array(count));
    const sites = (this.sites = /** @type {Site[]} */ (new Array(count)));
    /** By stack, the node of its innermost frame. */
    const nodeOf = (this.nodeOf = new Int32Array(placeAt.length));
    let node = 1;
    const add = (/** @type {number} */ stack, /** @type {Site[]} */ frames) => {
      let parent = nodeOf[stackParents[stack]];
      for (let depth = 0; depth < frames.length; depth++, parent = node++) {
        parents[node] = parent;
        sites[node] = frames[depth];
        labels[node] = frames[depth].label.id;
        inlineDepths[node] = depth;
      }
      nodeOf[stack] = parent;
    };
    for (let stack = 1; stack < placeAt.length; stack++) add(stack, own[placeAt[stack]]);
    /** The nodes from here on are those of the stacks that are kept whole. */
    this.firstKept = node;
    for (let stack = 1; ownOnly && stack < placeAt.length; stack++) if (isKept[stack]) add(stack, all[placeAt[stack]]);
    for (node = count - 1; node > 0; node--) ends[parents[node]] ||= ends[node] ||= node + 1;
    for (node = 0; node < count; node++) ends[node] ||= node + 1;
  }

  /** By node, the weight of the stacks that end there, and of all that pass through. @param {Weights} stackWeights */
  weigh({ nodes, weights }) {
    const { parents, nodeOf } = this;
    const self = new Float64Array(this.count);
    for (let i = 0; i < nodes.length; i++) if (nodes[i]) self[nodeOf[nodes[i]]] += weights[i];
    const total = self.slice();
    for (let node = this.count - 1; node > 0; node--) total[parents[node]] += total[node];
    return { self, total };
  }
}
