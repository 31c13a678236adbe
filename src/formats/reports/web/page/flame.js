// A flame graph inside an SVG group. Names reach the document only as text nodes.
import { byName, signed } from "./frames.js";
import { markedWeights } from "./search.js";
import { cssColour, percent, shorten } from "./text.js";
/** @import { Frame, Graph } from "./frames.js" */
/** @import { Search } from "./search.js" */

/**
 * @typedef {{frame: Frame, x: number, width: number, row: number}} Box
 * @typedef {object} FlameHost
 * @property {() => number} width
 * @property {(height: number) => void} setHeight
 * @property {(frame: Frame | null, byKey: boolean) => void} point The pointer or the keys are on a frame, or have left.
 * @property {(frame: Frame) => void} pick
 * @property {boolean} [growsUp]
 */

const ROW_HEIGHT = 17;
const LETTER_WIDTH = 7;
const NARROWEST = 0.5;
const UNMATCHED_COLOUR = "#dcdce1";
export const FLAME_KEYS = "Click or Enter zooms, arrows move, Esc goes back.";

/** @param {string} tag @param {Record<string, string | number>} attributes */
export function svgElement(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) element.setAttribute(name, String(attributes[name]));
  return element;
}

/** @param {number} x @param {number} y @param {number} width @param {number} height */
export const outline = (x, y, width, height) => `M${x.toFixed(1)} ${y}h${width.toFixed(1)}v${height}h-${width.toFixed(1)}z`;

export class Flame {
  /** @param {Element} group @param {FlameHost} host */
  constructor(group, host) {
    this.group = /** @type {SVGGraphicsElement} */ (group);
    this.host = host;
    this.rows = /** @type {Box[][]} */ ([]);
    this.chosen = /** @type {Box} */ (null);
    this.cursor = svgElement("rect", { class: "chosen", height: ROW_HEIGHT - 1 });
    this.hover = svgElement("rect", { class: "hovered", height: ROW_HEIGHT - 1 });
    this.group.addEventListener("click", (event) => this.boxAt(event) && host.pick(this.boxAt(event).frame));
    this.group.addEventListener("mousemove", (event) => this.pointAt(this.boxAt(event)));
    this.group.addEventListener("mouseleave", () => this.pointAt(undefined));
  }

  /** @param {number} row */
  topOf(row) {
    return (this.host.growsUp ? this.rows.length - 1 - row : row) * ROW_HEIGHT;
  }

  /** @param {MouseEvent} event */
  boxAt(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.group.getScreenCTM().inverse());
    const row = this.rows[this.topOf(Math.floor(y / ROW_HEIGHT)) / ROW_HEIGHT];
    return row?.findLast((box) => box.x <= x && x < box.x + box.width + 1);
  }

  /** @param {Element} mark @param {Box | undefined} box */
  place(mark, box) {
    const attributes = { x: box?.x ?? 0, y: box ? this.topOf(box.row) : 0, width: box ? Math.max(box.width, 2) : 0 };
    for (const [name, value] of Object.entries(attributes)) mark.setAttribute(name, String(value));
  }

  /** @param {Box | undefined} box */
  pointAt(box) {
    this.place(this.hover, box);
    this.host.point(box?.frame ?? null, false);
  }

  /** @param {Frame} zoomed @param {number} width */
  layOut(zoomed, width) {
    const scale = width / zoomed.weight;
    const outer = zoomed.path.map((frame) => frame.parent);
    this.rows = [...outer, zoomed].map((frame, row) => [{ frame, x: 0, width, row }]);
    for (let row = this.rows.length, boxes = this.rows.at(-1); boxes.length; row++) {
      boxes = boxes.flatMap(({ frame, x }) => {
        const isDrawn = (/** @type {Frame} */ child) => child.weight * scale >= NARROWEST;
        return frame.children.filter(isDrawn).sort(byName).map((child) => ({ frame: child, x: (x += child.weight * scale) - child.weight * scale, width: child.weight * scale, row }));
      });
      if (boxes.length) this.rows.push(boxes);
    }
  }

  /** @param {Graph} graph @param {Frame} frame */
  colourOf(graph, frame) {
    if (!graph.comparison) return frame.label.colour;
    const change = graph.change(frame.weight, graph.beforeOf(frame));
    const shade = graph.comparison.ramp.findLast(({ points }) => points <= Math.abs(change));
    return cssColour(change > 0 ? shade.grew : shade.shrank);
  }

  /** @param {Graph} graph @param {Box} box @param {string} fill @param {string} kind */
  namedFrame(graph, { frame, x, width, row }, fill, kind) {
    const y = this.topOf(row);
    const element = svgElement("g", { class: `frame ${kind}` });
    const figure = graph.comparison ? signed(graph.change(frame.weight, graph.beforeOf(frame))) : percent(frame.weight, graph.whole);
    const room = Math.floor(width / LETTER_WIDTH) - 1;
    const hasFigure = room > figure.length + Math.min(frame.label.text.length, 24);
    element.append(svgElement("rect", { x, y, width: width - 0.5, height: ROW_HEIGHT - 1, fill }));
    element.appendChild(svgElement("text", { class: "name", x: x + 3, y: y + 12 })).textContent = shorten(frame.label.text, hasFigure ? room - figure.length - 1 : room);
    if (hasFigure) element.appendChild(svgElement("text", { class: "figure", x: x + width - 3, y: y + 12 })).textContent = figure;
    return element;
  }

  /**
   * Under a search, other frames are grey, and marked for as much of them as leads to a match.
   * @param {Graph} graph @param {Frame} zoomed @param {Search} [search]
   */
  draw(graph, zoomed, search) {
    const width = this.host.width();
    const matched = search?.query ? markedWeights(graph.tree, graph.total, search.labels) : null;
    const parts = document.createDocumentFragment();
    const narrow = /** @type {Record<string, string>} */ ({}); // too many to be elements, so a path for each colour
    const firstRow = zoomed.path.length;
    let leads = "";
    this.layOut(zoomed, width);
    for (const box of this.rows.flat()) {
      const isMatch = matched && search.labels[box.frame.label.id];
      const fill = matched && !isMatch ? UNMATCHED_COLOUR : this.colourOf(graph, box.frame);
      const part = matched && !isMatch ? box.frame.sum(matched) / box.frame.weight : 0;
      if (box.width > 4 * LETTER_WIDTH) parts.append(this.namedFrame(graph, box, fill, isMatch ? "match" : box.row < firstRow ? "outer" : ""));
      else narrow[fill] = (narrow[fill] ?? "") + outline(box.x, this.topOf(box.row), Math.max(box.width - 0.5, NARROWEST), ROW_HEIGHT - 1);
      if (part) leads += outline(box.x, this.topOf(box.row), Math.max(part * box.width, Math.min(box.width, 4), 1), 2.5);
    }
    for (const [fill, d] of Object.entries(narrow)) parts.append(svgElement("path", { d, fill }));
    parts.append(svgElement("path", { class: "leads", d: leads }), this.hover, this.cursor);
    this.group.replaceChildren(parts);
    this.host.setHeight(this.rows.length * ROW_HEIGHT);
    this.place(this.hover, undefined);
    this.choose(zoomed);
  }

  /** @param {Frame} frame */
  choose(frame) {
    const row = this.rows[frame.path.length];
    this.chosen = row?.find((box) => box.frame === frame) ?? this.chosen;
    this.place(this.cursor, this.chosen);
  }

  /** @param {string} key @returns {Box | undefined} */
  neighbour(key) {
    const { frame, row } = this.chosen;
    const place = this.rows[row].indexOf(this.chosen);
    if (key === "ArrowLeft" || key === "ArrowRight") return this.rows[row][place + (key === "ArrowLeft" ? -1 : 1)];
    if ((key === "ArrowUp") !== Boolean(this.host.growsUp)) return this.rows[row - 1]?.find((box) => box.frame === frame.parent);
    return this.rows[row + 1]?.filter((box) => box.frame.parent === frame).sort((a, b) => b.width - a.width)[0];
  }

  /** Keys with modifiers are the browser's. @param {KeyboardEvent} event */
  takeKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || !this.chosen || !/^(Enter|Escape|Arrow.*)$/.test(event.key)) return;
    event.preventDefault();
    if (!event.key.startsWith("Arrow")) return this.host.pick(event.key === "Enter" ? this.chosen.frame : this.rows[0][0].frame);
    this.choose((this.neighbour(event.key) ?? this.chosen).frame);
    this.cursor.scrollIntoView({ block: "nearest" });
    this.host.point(this.chosen.frame, true);
  }
}
