// The page of a trend: its changes, its charts, and the diff across any point.
import { Address } from "./address.js";
import { Chart, moodOf } from "./chart.js";
import { byId, make, memo, sentence, showText } from "./dom.js";
import { Flame } from "./flame.js";
import { signed, wholeGraph } from "./frames.js";
import { makeTable } from "./table.js";
import { counted } from "./text.js";
import { Tree } from "./tree.js";
import { readData, unpackTree } from "./unpack.js";
/** @import { Change } from "./chart.js" */

/**
 * @typedef {{name: string, costs: number[]}} Series
 * @typedef {{name: string, labels: string, runs: number, machine: number}} Point
 * @typedef {{name: string, before: number, after: number}} Difference
 */

const WIDEST_SIDE = 20;

/** The points that are compared across one: up to the steps on either side. @param {Change[]} changes @param {number} point @param {number} count */
function sidesOf(changes, point, count) {
  const steps = changes.filter(({ kind }) => kind !== "drift").map((change) => change.point);
  return [Math.max(point - WIDEST_SIDE, steps.findLast((at) => at < point) ?? 0), Math.min(point + WIDEST_SIDE, steps.find((at) => at > point) ?? count)];
}

/** @param {Point[]} points @param {number} first @param {number} end */
const runsIn = (points, first, end) => points.slice(first, end).reduce((sum, { runs }) => sum + runs, 0);

/** Of the total and of each part, the largest first. @param {Series[]} all @param {Point[]} points @param {number[]} bounds */
function differences(all, points, [first, point, end]) {
  const mean = (/** @type {number[]} */ costs, /** @type {number} */ from, /** @type {number} */ to) =>
    costs.slice(from, to).reduce((sum, cost, i) => sum + cost * points[from + i].runs, 0) / runsIn(points, from, to);
  const rows = all.map(({ name, costs }) => ({ name, before: mean(costs, first, point), after: mean(costs, point, end) }));
  return rows.filter(({ before, after }) => before || after).sort((a, b) => Math.abs(b.after - b.before) - Math.abs(a.after - a.before));
}

function startTrend() {
  const data = readData("data");
  const /** @type {{changes: Change[], points: Point[], series: Series[], parts: Series[]}} */ { changes, points, series, parts } = data;
  const address = new Address(() => render());
  const show = (/** @type {number} */ cost) => (cost / data.unitSize).toLocaleString("en-US", { maximumSignificantDigits: 4 }) + data.suffix;
  const keyOf = (/** @type {number} */ point) => points[point].name + (points[point].name === points[point - 1]?.name ? ` (${point + 1})` : "");
  const pick = (/** @type {number} */ point, byKey = false) => address.go({ at: keyOf(point), zoom: "" }, byKey ? "keys" : "");

  showText("verdict", data.summary);
  showText("scope", data.scope);
  showText("program", data.program);
  showText("totals", `${data.filters ? `Made with ${data.filters}. ` : ""}Click a point for the diff across it.`);
  byId("judgement").className = data.verdict ?? "";
  document.title = `${data.program}: ${data.summary}`;
  const placeOf = (/** @type {Change} */ { point, last_point = point }) => Math.ceil((point + last_point) / 2);
  const buttons = changes.map((change) => make("button", { className: moodOf(change), onclick: () => pick(placeOf(change)) }, change.summary));
  byId("changes").append(...buttons.map((button) => make("li", {}, button)));

  const chartsFor = memo((/** @type {number} */ width) => {
    const isOfAll = (/** @type {Series} */ { name }, /** @type {number} */ place) => data.unit !== "percent" && place < 2 && /^(Total|Elapsed)$/.test(name);
    const charts = series.map((one, place) => new Chart(one, { points, width, show, pick, changes: changes.filter(({ cause, kind }) => isOfAll(one, place) || cause === one.name || kind === "machine") }));
    byId("charts").replaceChildren(...charts.flatMap((chart, i) => [make("h2", {}, series[i].name), chart.element]));
    return charts;
  });
  const stepFor = memo((/** @type {number} */ point) => {
    const step = readData(`step-${point}`);
    return step && { findings: step.findings, graph: wholeGraph(new Tree(unpackTree(step)), step.events[0], step.ramp) };
  });
  let step = stepFor(-1);
  const flame = new Flame(byId("flame"), {
    width: () => byId("canvas").getBoundingClientRect().width,
    setHeight: (height) => byId("canvas").setAttribute("height", String(height)),
    point: (frame) => (byId("call-status").textContent = frame ? step.graph.describeFrame(frame) : ""),
    pick: (frame) => address.go({ zoom: frame.key }),
  });
  byId("canvas").addEventListener("keydown", (event) => flame.takeKey(event));

  /** @param {number} point @param {number} first @param {number} end */
  function showParts(point, first, end) {
    if (!point) return byId("parts").replaceChildren(sentence("No run comes before this one."));
    const totals = data.unit === "percent" ? [] : series.slice(0, 1);
    const whole = differences(totals, points, [first, point, end])[0]?.before ?? 100;
    const items = differences([...totals, ...parts], points, [first, point, end]);
    const columns = [{ title: "Change" }, { title: "Before" }, { title: "From here" }, { title: "Own cost of", isText: true }];
    const draw = (/** @type {Difference} */ { name, before, after }) => {
      const figures = [signed((100 * (after - before)) / whole), show(before), show(after)].map((text) => make("td", {}, text));
      return [make("tr", {}, ...figures, make("td", { className: "text", title: name }, name))];
    };
    byId("parts").replaceChildren(makeTable({ name: "Costs", columns, items, draw, atOnce: 10 }, address));
  }

  function render() {
    const named = points.findIndex((_, point) => keyOf(point) === address.get("at"));
    const point = named >= 0 ? named : changes.length ? placeOf(changes.at(-1)) : points.length - 1;
    const [first, end] = sidesOf(changes, point, points.length);
    const { name, labels } = points[point];
    for (const chart of chartsFor(byId("charts").clientWidth)) chart.mark(point, first, end);
    changes.forEach((change, i) => (buttons[i].ariaCurrent = String(placeOf(change) === point)));
    step = stepFor(point);
    showText("point", `Across ${name}${labels && labels !== name ? ` (${labels})` : ""}`);
    showText("sides", point ? `The table has the means of ${counted(runsIn(points, first, point), "run")} before it and ${runsIn(points, point, end)} from it on, as recorded, with their noise.` : "");
    showText("findings", step?.findings);
    showParts(point, first, end);
    byId("step-graph").hidden = !step?.graph.root.weight;
    if (step?.graph.root.weight) flame.draw(step.graph, step.graph.root.follow(address.get("zoom")));
  }

  addEventListener("resize", render);
  render();
}

startTrend();
