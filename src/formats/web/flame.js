"use strict";
/* exported Flame */
// A flame graph inside an SVG group. Names reach the document only as text nodes.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const ROW_HEIGHT = 17;
const LETTER_WIDTH = 7;
const NARROWEST = 0.8;
const FLAME_KEYS = "Click or Enter zooms, arrows move, Esc goes back.";

/** @param {number} value 0xRRGGBB */
const cssColour = (value) => "#" + value.toString(16).padStart(6, "0");
/** @param {number} part @param {number} whole */
const percent = (part, whole) => (whole ? (100 * part) / whole : 0).toFixed(2) + "%";

/** @param {number} bytes At least 1024. */
function byteSize(bytes) {
  const step = Math.floor(Math.log2(bytes) / 10);
  return `${(bytes / 1024 ** step).toFixed(2)} ${"KMGTPE"[step - 1]}iB`;
}

/** @param {number} weight @param {string} unit */
function amount(weight, unit) {
  if (unit === "bytes" && weight >= 1024) return byteSize(weight);
  if (unit !== "ns") return `${weight.toLocaleString("en-US")} ${unit}`.trim();
  return weight >= 1e9 ? `${(weight / 1e9).toFixed(2)} s` : `${(weight / 1e6).toFixed(2)} ms`;
}

/**
 * A name matches if it holds the text, in any case, or if the text is a pattern that it fits.
 * @param {string} text
 * @returns {(name: string) => boolean}
 */
function matcher(text) {
  const lower = text.toLowerCase();
  let pattern = null;
  try {
    pattern = new RegExp(text, "i");
  } catch {
    // "operator(" is a fair thing to search for.
  }
  return (name) => name.toLowerCase().includes(lower) || Boolean(pattern?.test(name));
}

/** Outer scopes go first, since neighbours share them. @param {string} name @param {number} room */
function shorten(name, room) {
  for (let scope; name.length > room && (scope = /^[^<:]*::/.exec(name)); ) name = name.slice(scope[0].length);
  const letters = [...name];
  return letters.length > room ? letters.slice(0, room - 1).join("") + "\u2026" : name;
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
function svgElement(tag, attributes) {
  const element = document.createElementNS(SVG_NAMESPACE, tag);
  for (const name in attributes) element.setAttribute(name, String(attributes[name]));
  return element;
}

class Flame {
  /**
   * @param {Element} group
   * @param {string[]} names
   * @param {{width: () => number, setHeight: (height: number) => void, say: (text: string) => void}} host
   */
  constructor(group, names, host) {
    this.group = group;
    this.names = names;
    this.host = host;
    this.query = "";
    /** @type {Map<number, Element>} */
    this.drawn = new Map();
    const onFrame = (/** @type {(index: number) => void} */ act) => (/** @type {Event} */ event) => {
      /** @type {SVGElement | null} */
      const element = /** @type {Element} */ (event.target).closest(".frame");
      if (element) act(Number(element.dataset.frame));
    };
    group.addEventListener("click", onFrame((index) => this.zoom(index)));
    group.addEventListener("mousemove", onFrame((index) => this.explain(index)));
    group.addEventListener("mouseleave", () => this.summarize());
  }

  /** Frames come depth first, so a frame's descendants run from it up to its `end`. */
  load(/** @type {any} */ data) {
    const stride = data.isComparison ? 5 : 4;
    const count = data.frames.length / stride;
    const path = [];
    const nextStart = [0];
    this.data = data;
    this.frames = new Array(count);
    for (let i = 0; i < count; i++) {
      const [name, depth, look, weight, before] = data.frames.slice(i * stride, (i + 1) * stride);
      while (path.length > depth) this.frames[path.pop()].end = i;
      const start = (nextStart[depth + 1] = nextStart[depth]);
      nextStart[depth] += weight;
      this.frames[i] = { name, depth, look, weight, before, start, parent: path.at(-1) ?? 0, end: count };
      path.push(i);
    }
    this.root = this.chosen = 0;
    this.search(this.query);
  }

  nameOf(/** @type {number} */ index) {
    return index ? this.names[this.frames[index].name] : "all";
  }

  describe(/** @type {number} */ index) {
    const { weight, before, look } = this.frames[index];
    const kind = this.data.looks[2 * look + 1];
    const name = this.nameOf(index) + (kind && index ? ` (${kind})` : "");
    if (!this.data.isComparison) return `${name}: ${percent(weight, this.frames[0].weight)}, ${amount(weight, this.data.unit)}`;
    const change = (weight - 2 * before) / 1e6;
    return `${name}: ${percent(before, 1e8)} to ${percent(weight - before, 1e8)}, ${change < 0 ? "" : "+"}${change.toFixed(2)}`;
  }

  explain(/** @type {number} */ index) {
    const element = this.drawn.get(index);
    if (element && !element.querySelector("title")) element.appendChild(svgElement("title", {})).textContent = this.describe(index);
    this.host.say(this.describe(index));
  }

  summarize() {
    const whole = this.frames[0].weight;
    const { dropped, least } = this.data;
    const loss = dropped ? ` ${amount(dropped, "")} frames under ${((100 * least) / whole).toPrecision(2)}% are left out, but count in the totals.` : "";
    this.host.say((this.query ? `Matched: ${percent(this.matchedWeight, whole)}.` : FLAME_KEYS) + loss);
  }

  search(/** @type {string} */ query) {
    this.query = query;
    this.matches = query ? this.names.map(matcher(query)) : [];
    this.matchedWeight = 0;
    for (let i = 1; query && i < this.frames.length; ) {
      const frame = this.frames[i];
      this.matchedWeight += this.matches[frame.name] ? frame.weight : 0;
      i = this.matches[frame.name] ? frame.end : i + 1;
    }
    this.draw();
    this.summarize();
  }

  zoom(/** @type {number} */ index) {
    this.root = this.chosen = index;
    this.draw();
  }

  drawFrame(/** @type {number} */ index, /** @type {number} */ x, /** @type {number} */ width) {
    const { depth, look, name } = this.frames[index];
    const y = depth * ROW_HEIGHT;
    const element = svgElement("g", { class: "frame", "data-frame": index });
    element.classList.toggle("outer", index < this.root);
    element.classList.toggle("match", index > 0 && Boolean(this.matches[name]));
    element.append(svgElement("rect", { x, y, width, height: ROW_HEIGHT - 1, fill: cssColour(this.data.looks[2 * look]) }));
    if (width > 4 * LETTER_WIDTH) {
      const text = shorten(this.nameOf(index), Math.floor(width / LETTER_WIDTH) - 1);
      element.appendChild(svgElement("text", { x: x + 3, y: y + 12 })).textContent = text;
    }
    this.drawn.set(index, element);
  }

  draw() {
    const root = this.frames[this.root];
    const width = this.host.width();
    const scale = width / root.weight;
    let deepest = root.depth;
    this.drawn.clear();
    for (let i = this.root; i; ) this.drawFrame((i = this.frames[i].parent), 0, width);
    for (let i = this.root; i < root.end; ) {
      const frame = this.frames[i];
      if (frame.weight * scale >= NARROWEST) {
        this.drawFrame(i++, (frame.start - root.start) * scale, frame.weight * scale);
        deepest = Math.max(deepest, frame.depth);
      } else {
        i = frame.end;
      }
    }
    const all = document.createDocumentFragment();
    for (const element of this.drawn.values()) all.append(element);
    this.group.replaceChildren(all);
    this.host.setHeight((deepest + 1) * ROW_HEIGHT);
  }

  /** The drawn frame that an arrow key leads to. */
  neighbour(/** @type {string} */ key) {
    const from = this.frames[this.chosen];
    const drawn = [...this.drawn.keys()];
    const row = drawn.filter((i) => this.frames[i].depth === from.depth);
    const callees = drawn.filter((i) => i && this.frames[i].parent === this.chosen);
    return {
      ArrowUp: from.parent,
      ArrowDown: callees.sort((a, b) => this.frames[b].weight - this.frames[a].weight)[0],
      ArrowLeft: row[row.indexOf(this.chosen) - 1],
      ArrowRight: row[row.indexOf(this.chosen) + 1],
    }[key];
  }

  takeKey(/** @type {KeyboardEvent} */ event) {
    this.drawn.get(this.chosen)?.classList.remove("chosen");
    if (event.key === "Enter") this.zoom(this.chosen);
    else if (event.key === "Escape") this.zoom(0);
    else if (event.key.startsWith("Arrow")) this.chosen = this.neighbour(event.key) ?? this.chosen;
    else return;
    event.preventDefault();
    this.drawn.get(this.chosen)?.classList.add("chosen");
    this.drawn.get(this.chosen)?.scrollIntoView({ block: "nearest" });
    this.explain(this.chosen);
  }
}
