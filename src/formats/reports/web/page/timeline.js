// A track for each thread. Dragging over them limits the views to a range of time.
import { byId, inputById, make, memo, threadParts } from "./dom.js";
import { outline, svgElement } from "./flame.js";
import { moveByKey } from "./table.js";
/** @import { Report } from "./report.js" */

const MOST_COLUMNS = 300;
const MOST_TRACKS = 50;
const LEAST_DRAG = 3;

/** By thread, the weight in each column of the samples that ran, or else of those that waited. @param {Report} report @param {number} event @param {boolean} waited @param {number} stepsInColumn */
function trackColumns(report, event, waited, stepsInColumn) {
  const { nodes, weights, threads, steps, lengths } = report.piecesOf(event);
  const { places, placeAt } = report.stacks;
  const isWait = places.map(({ all }) => all.at(-1)?.label.fn?.kind === "wait");
  const tracks = /** @type {Float64Array[]} */ ([]);
  for (let i = 0; i < nodes.length; i++) {
    if (!nodes[i] || isWait[placeAt[nodes[i]]] !== waited) continue;
    const track = (tracks[threads[i]] ??= new Float64Array(Math.ceil(report.times.steps / stepsInColumn)));
    for (let step = steps[i], end = step + lengths[i], next; step < end; step = next) {
      const column = Math.floor(step / stepsInColumn);
      next = Math.min(end, (column + 1) * stepsInColumn);
      track[column] += (weights[i] / lengths[i]) * (next - step);
    }
  }
  return tracks;
}

/** A path of bars that stand on the bottom, or hang from the top, of a box that is 100 high. @param {Float64Array | undefined} track @param {number} full @param {string} kind */
function bars(track, full, kind) {
  const heights = [...(track ?? [])].map((weight) => Math.min(100, Math.ceil((100 * weight) / full)));
  return svgElement("path", { class: kind, d: heights.map((height, x) => (height ? outline(x, kind === "waiting" ? 0 : 100 - height, 1, height) : "")).join("") });
}

/** @param {Report} report @param {number} event */
function makeTracks(report, event) {
  const { times, data, address } = report;
  const stepsInColumn = Math.ceil(times.steps / Math.min(MOST_COLUMNS, Math.max(30, report.piecesOf(event).nodes.length / 4)));
  const wall = data.events.findIndex((/** @type {{isWall: number}} */ event) => event.isWall);
  const running = trackColumns(report, event, false, stepsInColumn);
  const waiting = wall < 0 ? [] : trackColumns(report, wall, true, stepsInColumn);
  const duration = stepsInColumn * times.step;
  const full = data.events[event].unit === "ns" ? duration : running.reduce((most, track) => Math.max(most, ...track), 0);
  const sums = times.threads.map((_, thread) => running[thread]?.reduce((a, b) => a + b) ?? 0);
  const threads = [...sums.keys()].filter((thread) => running[thread] || waiting[thread]).sort((a, b) => sums[b] - sums[a]);
  const track = (/** @type {HTMLElement} */ name, /** @type {Float64Array} */ ran, /** @type {Float64Array} */ waited, count = 1) => {
    const plot = svgElement("svg", { viewBox: `0 0 ${times.steps / stepsInColumn} 100`, preserveAspectRatio: "none", "aria-hidden": "true" });
    plot.append(bars(waited, duration * count, "waiting"), bars(ran, full, "running"));
    return make("div", { className: "track" }, name, make("div", { className: "plot" }, plot));
  };
  const tracks = threads.slice(0, MOST_TRACKS).map((thread) => {
    const name = report.threadName(thread);
    const onclick = () => address.go({ thread: report.thread === thread ? "" : name });
    return track(make("button", { className: "thread", title: name, tabIndex: thread === threads[0] ? 0 : -1, onclick }, ...threadParts(name)), running[thread], waiting[thread]);
  });
  const rest = threads.slice(MOST_TRACKS);
  const added = (/** @type {Float64Array[]} */ all) => new Float64Array(Math.ceil(times.steps / stepsInColumn)).map((_, x) => rest.reduce((sum, thread) => sum + (all[thread]?.[x] ?? 0), 0));
  if (rest.length) tracks.push(track(make("span", { className: "thread" }, `${rest.length} more threads`), added(running), added(waiting), rest.length));
  byId("waiting-key").hidden = wall < 0;
  byId("tracks").replaceChildren(...tracks);
}

/** At round times. @param {Report} report @param {number} width */
function makeTicks(report, width) {
  const { first, steps } = report.times;
  let every = 1;
  for (let turn = 0; (every / steps) * width < 70; turn++) every *= turn % 3 === 1 ? 2.5 : 2;
  const ticks = [];
  for (let step = Math.ceil(first / every) * every - first; step < steps - (50 * steps) / width; step += every) {
    ticks.push(make("span", {}, `${report.timeOf(step)} s`));
    ticks.at(-1).style.left = `${(100 * step) / steps}%`;
  }
  byId("axis").replaceChildren(...ticks);
}

/** Returns what brings it up to date. @param {Report} report */
export function startTimeline(report) {
  const { address, times } = report;
  const [tracks, from, to] = [byId("tracks"), inputById("from"), inputById("to")];
  const shade = (/** @type {number[]} */ ends) => {
    ["--from", "--to"].forEach((name, i) => tracks.style.setProperty(name, `${(100 * ends[i]) / times.steps}%`));
    [from.value, to.value] = ends.map((step) => String(report.timeOf(step)));
  };
  const take = () => address.go({ time: `${from.value || report.timeOf(0)},${to.value || report.timeOf(times.steps)}` });
  tracks.onkeydown = moveByKey;
  from.onchange = to.onchange = take;
  from.step = to.step = String(times.step / 1e9);
  tracks.onpointerdown = (down) => {
    const box = /** @type {Element} */ (down.target).closest(".plot")?.getBoundingClientRect();
    if (!box || down.button) return;
    const stepAt = (/** @type {PointerEvent} */ { clientX }) => Math.round(Math.min(Math.max((clientX - box.left) / box.width, 0), 1) * times.steps);
    const isDrag = (/** @type {PointerEvent} */ event) => Math.abs(event.clientX - down.clientX) >= LEAST_DRAG && stepAt(event) !== stepAt(down);
    tracks.setPointerCapture(down.pointerId);
    tracks.onpointermove = (move) => isDrag(move) && shade([stepAt(down), stepAt(move)].sort((a, b) => a - b));
    tracks.onpointerup = tracks.onpointercancel = (up) => {
      tracks.onpointermove = tracks.onpointerup = tracks.onpointercancel = null;
      if (up.type === "pointercancel") address.render();
      else if (isDrag(up)) take();
      else address.go({ time: "" });
    };
  };
  const [tracksFor, ticksFor] = [memo(makeTracks), memo(makeTicks)];
  return () => {
    tracksFor(report, report.eventPlace);
    ticksFor(report, byId("axis").clientWidth || 1);
    shade(report.range ?? [0, times.steps]);
    for (const name of tracks.querySelectorAll("button")) name.ariaPressed = String(name.textContent === address.get("thread"));
  };
}
