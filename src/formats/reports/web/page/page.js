// The frame of the page: its heading, its controls, and which view is shown.
import { Address } from "./address.js";
import { button, byId, inputById, make, memo, refill, showText } from "./dom.js";
import { startFlameView } from "./flame_view.js";
import { startFunctionsView } from "./functions_view.js";
import { startHierarchyView } from "./hierarchy_view.js";
import { Report, selecting } from "./report.js";
import { SEARCH_HELP } from "./search.js";
import { startSourceView } from "./source_view.js";
import { startTablesView } from "./tables_view.js";
import { amount, counted, percent } from "./text.js";
import { startTimeline } from "./timeline.js";
/** @import { Graph } from "./frames.js" */
/** @import { Search } from "./search.js" */

/** Folded under the gravest: one without a share, or else the one with the largest. @param {string[]} remarks */
function showRemarks(remarks) {
  const gravity = (/** @type {string} */ text) => (/^\s|^under /.test(text) ? 0 : parseFloat(text) || 100);
  const capital = (/** @type {string} */ text) => text[0].toUpperCase() + text.slice(1);
  const [gravest] = remarks.toSorted((a, b) => gravity(b) - gravity(a));
  const list = make("ul", {}, ...remarks.map((text) => make("li", {}, capital(text))));
  if (remarks.length > 1) byId("remarks").append(make("details", {}, make("summary", {}, `${counted(remarks.length, "caution")}: ${gravest}`), list));
  else if (gravest) byId("remarks").append(list);
}

/** @param {Report} report */
function showHeading({ data, stacks }) {
  for (const id of ["program", "verdict", "findings", "scope"]) showText(id, data[id]);
  byId("judgement").hidden = !data.verdict;
  byId("judgement").className = data.outcome ?? "";
  if (data.verdict) document.title = `${data.program}: ${data.verdict}`;
  showRemarks(data.remarks ?? []);
  byId("own-choice").hidden = stacks.places.every((place) => place.own === place.all);
  byId("event").hidden = !data.events.length;
  byId("search").title = SEARCH_HELP;
}

/** What is counted, and what shares are of. @param {Report} report */
function describeScope({ data, event, graph, range, thread, knowsExcludedTimes }) {
  const filters = data.filters ? `Made with ${data.filters}. ` : event.excluded ? "The input was filtered. " : "";
  if (graph.comparison) return `${filters}The graph has the samples; the verdict may count other time too.`;
  const kept = graph.root.weight;
  const samples = event.samples && !range && thread < 0 && event.unit !== "samples" ? ` in ${counted(event.samples, "sample")}` : "";
  const part = kept < graph.whole ? `, ${percent(kept, graph.whole)} of all. Shares are of all` : "";
  const total = samples && !event.unit && kept === event.samples ? counted(kept, "sample") : amount(kept, event) + samples;
  return `${filters}Total ${total}${part}.${range && !knowsExcludedTimes ? " Shares are of what the filters kept in this range." : ""}`;
}

/** A button for each thing that limits the views, which lifts it. @param {Report} report */
function limits(report) {
  const { address, range } = report;
  const lift = (/** @type {string} */ text, /** @type {Record<string, string | string[]>} */ change) => Object.assign(button(text, () => address.go(change), "limit"), { title: `Undo: ${text}` });
  const hidden = ["hide", "hide-object"].flatMap((key) => address.values.getAll(key).map((name, _, all) => lift(`Without ${name}`, { [key]: all.filter((other) => other !== name) })));
  const sought = report.view === "flame" && address.get("frames-of");
  return [sought && lift(`Frames of ${sought}`, { "frames-of": "", match: "" }), range && lift(`${report.timeOf(range[0])} s to ${report.timeOf(range[1])} s`, { time: "" }), report.thread >= 0 && lift(address.get("thread"), { thread: "" }), ...hidden].filter(Boolean);
}

/** @param {Report} report */
function whyEmpty({ data, range, thread }) {
  if (range || thread >= 0) return "There are no samples in this range or thread.";
  return data.filters ? `No samples pass the filters: ${data.filters}.` : "There are no samples.";
}

function startPage() {
  const address = new Address(() => render());
  const report = new Report(address);
  const { data } = report;
  const [search, own, events] = ["search", "own", "event"].map(inputById);
  const flameView = startFlameView(report);
  const views = [
    { id: "flame", title: "Flame graph", exists: true, ...flameView },
    { id: "functions", title: "Functions", exists: !data.verdict, ...startFunctionsView(report) },
    { id: "source", title: "Source", exists: !data.verdict, ...startSourceView(report) },
    { id: "hierarchy", title: "Hierarchy", exists: !data.verdict, ...startHierarchyView(report) },
    { id: "tables", title: data.verdict ? "Changes" : "Cache lines", exists: data.tables.length, ...startTablesView(report) },
  ].filter((view) => view.exists);
  const open = (/** @type {number} */ place) => address.go({ view: views[place].id });
  const showTimeline = report.times && startTimeline(report);
  const foundFor = memo((/** @type {Graph} */ graph, /** @type {Search} */ sought) => (sought.query ? graph.describeSearch(sought) : ""));
  const current = () => views.find(({ id }) => id === report.view) ?? views[0];
  const scrolls = /** @type {Map<string, number>} */ (new Map());
  let shownView = "";

  function render() {
    const view = current();
    const isOtherView = shownView !== view.id;
    if (isOtherView) scrolls.set(shownView, scrollY);
    const isFixed = view.id === "tables"; // made by the command line, for all samples
    const hasSamples = Boolean(report.event && report.graph.root.weight);
    if (search.value !== address.get("search")) search.value = address.get("search");
    own.checked = Boolean(address.get("own"));
    own.disabled = isFixed;
    events.value = String(report.eventPlace);
    for (const { id } of views) {
      byId(`${id}-view`).hidden = id !== view.id || !(hasSamples || isFixed);
      byId(`${id}-tab`).ariaCurrent = String(id === view.id);
    }
    byId("timeline").hidden = byId("range").hidden = !showTimeline || isFixed;
    if (!byId("timeline").hidden) showTimeline();
    const lifts = limits(report);
    refill(byId("limits"), isFixed ? [] : lifts);
    showText("totals", isFixed ? (lifts.length || own.checked ? "These tables are of all samples and frames." : "") : report.event && describeScope(report));
    showText("empty", hasSamples || isFixed ? "" : whyEmpty(report));
    const found = hasSamples && !isFixed ? foundFor(report.graph, report.search) : "";
    byId("found").textContent = byId("found").title = found;
    byId("matches").hidden = !found || found.startsWith("No results") || view.id !== "flame";
    byId("match").textContent = address.get("match") && `Match ${parseInt(address.get("match")) || 1}`;
    const cameBack = isOtherView && shownView && scrolls.has(view.id) && !address.get("match");
    shownView = view.id;
    if (hasSamples || isFixed) view.show();
    if (cameBack) scrollTo(0, scrolls.get(view.id));
  }

  showHeading(report);
  views.forEach(({ id, title }, place) => byId("tabs").append(make("button", { id: `${id}-tab`, title: `Key: ${place + 1}`, onclick: () => open(place) }, title)));
  for (const place of data.events.keys()) events.append(make("option", { value: String(place) }, report.eventKey(place)));
  events.onchange = () => address.go({ event: report.eventKey(Number(events.value)) });
  own.onchange = () => address.go({ own: own.checked ? "1" : "" });
  search.oninput = () => address.go({ search: search.value, "frames-of": "", match: "", ...selecting(null) }, "typing");
  search.addEventListener("keydown", (key) => key.key === "Enter" && !byId("matches").hidden && flameView.goToMatch(key.shiftKey ? -1 : 1));
  byId("previous").onclick = () => flameView.goToMatch(-1);
  byId("next").onclick = () => flameView.goToMatch(1);
  addEventListener("resize", render);
  addEventListener("keydown", (key) => {
    const place = "123456789".indexOf(key.key);
    if (key.target instanceof HTMLInputElement && key.target !== own) return;
    if (key.ctrlKey || key.metaKey || key.altKey) return;
    if (key.key === "/") {
      key.preventDefault();
      search.focus();
    } else if (views[place]) {
      open(place);
      byId(`${views[place].id}-tab`).focus({ preventScroll: true });
    } else if (key.target === document.body && !byId("flame-view").hidden) {
      flameView.takeKey(key);
    }
  });
  render();
}

startPage();
