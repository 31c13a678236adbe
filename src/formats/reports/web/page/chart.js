// One cost through a history: a dot for each point, with the changes that were found.
import { svgElement } from "./flame.js";

/** @typedef {{summary: string, kind: string, point: number, last_point?: number, percent: number, cause?: string}} Change */

const CHART = { height: 150, left: 72, right: 8, top: 8, bottom: 26 };

/** @param {Change} change */
export const moodOf = ({ kind, percent }) => (kind === "machine" ? "" : percent < 0 ? "faster" : "slower");

/** Round values around all of them. @param {number[]} costs */
function ticksFor(costs) {
  const [least, most] = [Math.min, Math.max].map((pick) => costs.reduce((a, b) => pick(a, b)));
  const span = Math.max(most - least, most / 50) || 1;
  const decade = 10 ** Math.floor(Math.log10(span / 4));
  const every = decade * [1, 2, 5, 10].find((times) => times * decade >= span / 4);
  const first = Math.floor(least / every);
  return Array.from({ length: Math.max(Math.ceil(most / every) - first, 1) + 1 }, (_, i) => (first + i) * every);
}

export class Chart {
  /**
   * @param {{name: string, costs: number[]}} series
   * @param {{points: {name: string, machine: number}[], changes: Change[], width: number, show: (cost: number) => string, pick: (point: number, byKey: boolean) => void}} host
   */
  constructor({ name, costs }, { points, changes, width, show, pick }) {
    const { height, left, right, top, bottom } = CHART;
    const ticks = ticksFor(costs);
    const pitch = (width - left - right) / costs.length;
    const xOf = (this.xOf = (/** @type {number} */ point) => left + pitch * point);
    const yOf = (/** @type {number} */ cost) => top + ((height - top - bottom) * (ticks.at(-1) - cost)) / (ticks.at(-1) - ticks[0]);
    const chart = (this.element = svgElement("svg", { class: "chart", width, height, tabindex: 0, role: "slider", "aria-label": name, "aria-valuemin": 1, "aria-valuemax": costs.length }));
    const label = (/** @type {string} */ text, /** @type {number} */ x, /** @type {number} */ y, /** @type {string} */ anchor) =>
      (chart.appendChild(svgElement("text", { x, y, "text-anchor": anchor })).textContent = text);
    this.sides = chart.appendChild(svgElement("rect", { class: "sides", y: top, height: height - top - bottom }));
    for (const tick of ticks) {
      chart.append(svgElement("path", { class: "rule", d: `M${left} ${yOf(tick)}H${width - right}` }));
      label(show(tick), left - 6, yOf(tick) + 4, "end");
    }
    label(points[0].name.slice(-20), left, height - 6, "start");
    label(points.at(-1).name.slice(-20), width - right, height - 6, "end");
    for (const change of changes) {
      const [x, end] = [change.point, change.last_point + 1].map(xOf);
      if (change.kind === "drift") chart.append(svgElement("rect", { class: `drift ${moodOf(change)}`, x, y: height - bottom + 3, width: end - x, height: 3 }));
      else chart.append(svgElement("path", { class: `step ${moodOf(change)}`, d: `M${x} ${top}V${height - bottom}` }));
    }
    for (const isOther of [0, 1]) {
      const dots = costs.map((cost, point) => (points[point].machine % 2 === isOther ? `M${xOf(point + 0.5).toFixed(1)} ${yOf(cost).toFixed(1)}h0` : ""));
      chart.append(svgElement("path", { class: isOther ? "dots other" : "dots", d: dots.join("") }));
    }
    this.cursor = chart.appendChild(svgElement("path", { class: "at" }));
    this.describe = (/** @type {number} */ point) => `${points[point].name}: ${show(costs[point])}`;
    this.point = 0;

    const within = (/** @type {number} */ point) => Math.min(Math.max(point, 0), costs.length - 1);
    const xAt = (/** @type {MouseEvent} */ event) => event.clientX - chart.getBoundingClientRect().left;
    const pointAt = (/** @type {MouseEvent} */ event) => within(Math.floor((xAt(event) - left) / pitch));
    const title = chart.appendChild(svgElement("title", {}));
    chart.addEventListener("mousemove", (event) => (title.textContent = this.describe(pointAt(event))));
    chart.addEventListener("click", (event) => {
      const near = changes.find(({ kind, point }) => kind !== "drift" && Math.abs(xOf(point) - xAt(event)) < 5);
      pick(near?.point ?? pointAt(event), false);
    });
    chart.addEventListener("keydown", (event) => {
      const point = { ArrowLeft: this.point - 1, ArrowRight: this.point + 1, Home: 0, End: costs.length }[event.key];
      if (point === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      pick(within(point), true);
    });
  }

  /** @param {number} point @param {number} first @param {number} end Of the points that are compared across it. */
  mark(point, first, end) {
    this.point = point;
    this.cursor.setAttribute("d", `M${this.xOf(point + 0.5)} ${CHART.top}V${CHART.height - CHART.bottom}`);
    this.sides.setAttribute("x", String(this.xOf(first)));
    this.sides.setAttribute("width", String(this.xOf(end) - this.xOf(first)));
    this.element.setAttribute("aria-valuenow", String(point + 1));
    this.element.setAttribute("aria-valuetext", this.describe(point));
  }
}
