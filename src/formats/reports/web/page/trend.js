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

/** The bounds of the two sides of a point: up to the steps around it. @param {Change[]} changes @param {number} point @param {number} count */
function sidesOf(changes, point, count) {
  const steps = changes.filter(({ kind }) => kind !== "drift").map((change) => change.point);
  return [Math.max(point - WIDEST_SIDE, steps.findLast((at) => at < point) ?? 0), point, point, Math.min(point + WIDEST_SIDE, steps.find((at) => at > point) ?? count)];
}

/** Likewise for the two ends of a drift. @param {Change} drift */
function endsOf({ point, last_point }) {
  const width = Math.min(WIDEST_SIDE, Math.ceil((last_point - point) / 10));
  return [point, point + width, last_point + 1 - width, last_point + 1];
}

/** @param {Point[]} points @param {number} first @param {number} end */
const runsIn = (points, first, end) => points.slice(first, end).reduce((sum, { runs }) => sum + runs, 0);

/** The largest first. @param {Series[]} all @param {Point[]} points @param {number[]} bounds */
function differences(all, points, [first, last, point, end]) {
  const mean = (/** @type {number[]} */ costs, /** @type {number} */ from, /** @type {number} */ to) =>
    costs.slice(from, to).reduce((sum, cost, i) => sum + cost * points[from + i].runs, 0) / runsIn(points, from, to);
  const rows = all.map(({ name, costs }) => ({ name, before: mean(costs, first, last), after: mean(costs, point, end) }));
  return rows.filter(({ before, after }) => before || after).sort((a, b) => Math.abs(b.after - b.before) - Math.abs(a.after - a.before));
}

function startTrend() {
  const data = readData("data");
  const /** @type {{changes: Change[], points: Point[], series: Series[], parts: Series[]}} */ { changes, points, series, parts } = data;
  const address = new Address(() => render());
  const show = (/** @type {number} */ cost) => (cost / data.unitSize).toLocaleString("en-US", { maximumSignificantDigits: 4 }) + data.suffix;
  const keyOf = (/** @type {number} */ point) => points[point].name + (points[point].name === points[point - 1]?.name ? ` (${point + 1})` : "");
  const pick = (/** @type {number} */ point, byKey = false, drift = "") => {
    address.go({ at: keyOf(point), drift, zoom: "" }, byKey ? "keys" : "");
    if (!byKey && byId("across").offsetTop > byId("charts").offsetTop) byId("point").scrollIntoView({ block: "center" });
  };

  showText("verdict", data.summary);
  showText("scope", data.scope);
  showText("program", data.program);
  showText("totals", `${data.filters ? `Made with ${data.filters}. ` : ""}Click a point for the diff across it.`);
  byId("judgement").className = data.verdict ?? "";
  document.title = `${data.program}: ${data.summary}`;
  const driftKey = (/** @type {Change} */ { kind, cause }) => (kind === "drift" ? (cause ?? "all") : "");
  const buttons = changes.map((change) => make("button", { className: moodOf(change), onclick: () => pick(change.point, false, driftKey(change)) }, change.summary));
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

  /** @param {number[]} bounds */
  function showParts(bounds) {
    if (!bounds[1]) return byId("parts").replaceChildren(sentence("No run comes before this one."));
    const totals = data.unit === "percent" ? [] : series.slice(0, 1);
    const whole = differences(totals, points, bounds)[0]?.before ?? 100;
    const items = differences([...totals, ...parts], points, bounds);
    const columns = [{ title: "Change" }, { title: "Before" }, { title: "After" }, { title: "Own cost of", isText: true }];
    const draw = (/** @type {Difference} */ { name, before, after }) => {
      const figures = [signed((100 * (after - before)) / whole), show(before), show(after)].map((text) => make("td", {}, text));
      return [make("tr", {}, ...figures, make("td", { className: "text", title: name }, name))];
    };
    byId("parts").replaceChildren(makeTable({ name: "Costs", columns, items, draw, atOnce: 10 }, address));
  }

  function render() {
    const named = points.findIndex((_, point) => keyOf(point) === address.get("at"));
    const point = named >= 0 ? named : (changes.at(-1)?.point ?? points.length - 1);
    const chosen = named < 0 ? changes.at(-1) : changes.find((change) => change.point === point && driftKey(change) === address.get("drift"));
    const isDrift = chosen?.kind === "drift";
    const [first, last, next, end] = isDrift ? endsOf(chosen) : sidesOf(changes, point, points.length);
    const { name, labels } = points[point];
    for (const chart of chartsFor(byId("charts").clientWidth)) chart.mark(point, first, end);
    changes.forEach((change, i) => (buttons[i].ariaCurrent = String(change === chosen)));
    step = stepFor(isDrift ? -1 : point);
    showText("point", isDrift ? `From ${name} to ${points[end - 1].name}` : `Across ${name}${labels && labels !== name ? ` (${labels})` : ""}`);
    const sides = `${counted(runsIn(points, first, last), "run")} ${isDrift ? "at its start" : "before it"} and ${runsIn(points, next, end)} ${isDrift ? "at its end" : "from it on"}`;
    showText("sides", last ? `The table has the means of ${sides}, as recorded: with their noise${isDrift ? ", and any steps between" : ""}.` : "");
    showText("findings", step?.findings);
    showParts([first, last, next, end]);
    byId("step-graph").hidden = !step?.graph.root.weight;
    if (step?.graph.root.weight) flame.draw(step.graph, step.graph.root.follow(address.get("zoom")));
  }

  addEventListener("resize", render);
  render();
}

startTrend();
