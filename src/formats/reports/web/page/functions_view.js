// The table of functions, and beside it one function with its callers above and its callees below.
import { functionActions, rowInView, whyNoRow } from "./actions.js";
import { byId, make, memo, noResults, refill, sentence, share, watcher } from "./dom.js";
import { Flame } from "./flame.js";
import { selecting } from "./report.js";
import { makeTabStop, makeTable, rowButton } from "./table.js";
import { compare, percent } from "./text.js";
import { heaviestOf } from "./weights.js";
/** @import { Graph } from "./frames.js" */
/** @import { Report } from "./report.js" */
/** @import { Search } from "./search.js" */
/** @import { Column } from "./table.js" */
/** @import { Fn } from "./unpack.js" */
/** @import { FunctionRow } from "./weights.js" */

/** @type {Column<FunctionRow>[]} */
const FUNCTION_COLUMNS = [
  { title: "Self", key: (row) => row.self },
  { title: "Total", key: (row) => row.total },
  { title: "Function", isText: true, key: (row) => row.fn.name },
  { title: "Object", isText: true, key: (row) => row.fn.object },
];

/** @param {Fn} fn */
export const fullName = (fn) => fn.name + (fn.kind === "inlined" ? " (inlined)" : "");

/** Own time goes to the symbol. This names the inlined function that folded stacks give most of it to. @param {FunctionRow} row @param {Graph} graph */
function inlinedPart(row, graph) {
  const [fn, weight] = heaviestOf(row.inlined) ?? [];
  return fn ? `${percent(weight, graph.whole)} in ${fullName(fn)}` : "";
}

/** @param {FunctionRow} row @param {Graph} graph */
export function describeFunction(row, graph) {
  const own = row.fn.kind === "inlined" && !row.self ? `innermost in ${percent(row.innermost, graph.whole)}` : `self ${percent(row.self, graph.whole)}`;
  return `Total ${graph.describe(row.total, 0)}, ${own}${row.inlined ? `, with ${inlinedPart(row, graph)}` : ""}${row.fn.object ? `. In ${row.fn.object}` : ""}.`;
}

/** @param {Report} report @param {string} id @param {boolean} growsUp */
function neighbourFlame(report, id, growsUp) {
  const canvas = byId(id);
  const flame = new Flame(canvas.firstElementChild, {
    growsUp,
    width: () => canvas.getBoundingClientRect().width,
    setHeight(height) {
      canvas.setAttribute("height", String(height));
      canvas.parentElement.scrollTop = growsUp ? height : 0;
    },
    point: (frame) => (byId("call-status").textContent = frame ? report.graph.describeFrame(frame) : ""),
    pick: ({ label }) => label.fn && report.address.go(selecting(label.fn)),
  });
  canvas.parentElement.addEventListener("keydown", (event) => flame.takeKey(event));
  return flame;
}

/** @param {Report} report */
export function startFunctionsView(report) {
  const { address } = report;
  const [callers, callees] = [neighbourFlame(report, "callers", true), neighbourFlame(report, "callees", false)];
  const drawn = /** @type {Map<FunctionRow, HTMLElement>} */ (new Map());

  const drawRow = (/** @type {FunctionRow} */ row, /** @type {Graph} */ graph) => {
    const name = make("td", { className: "text" }, rowButton(fullName(row.fn), () => address.go(selecting(row.fn))));
    const isMostlyInlined = row.inlined && heaviestOf(row.inlined)[1] > row.innermost;
    if (isMostlyInlined) name.append(make("span", { className: "faint inlined", title: inlinedPart(row, graph) }, inlinedPart(row, graph)));
    const object = make("td", { className: "text faint", title: row.fn.object }, row.fn.object);
    return [drawn.set(row, make("tr", {}, share("td", row.self, graph), share("td", row.total, graph), name, object)).get(row)];
  };
  const fillTable = (/** @type {Graph} */ graph, /** @type {Search} */ search) => {
    const shown = rowInView(report);
    const items = report.rows.filter((row) => search.functions[row.fn.id]).sort((a, b) => b.self - a.self || b.total - a.total || compare(a.fn.name, b.fn.name));
    const table = { name: "Functions", columns: FUNCTION_COLUMNS, items, draw: (/** @type {FunctionRow} */ row) => drawRow(row, graph), usualOrder: "-1", shown };
    drawn.clear();
    byId("functions").replaceChildren(items.length ? makeTable(table, address) : sentence(noResults(search.query)));
  };

  const showCalls = (/** @type {Graph} */ graph, /** @type {FunctionRow} */ row) => {
    byId("function-name").textContent = fullName(row.fn);
    byId("function-weights").textContent = describeFunction(row, graph);
    byId("call-status").textContent = "";
    refill(byId("function-actions"), functionActions(report, row.fn, "functions"));
    const around = graph.around(row.fn);
    callers.draw(graph, around.callers);
    callees.draw(graph, around.callees);
  };

  const markFor = memo((/** @type {HTMLElement | undefined} */ line) => {
    byId("functions").querySelector(".selected")?.classList.remove("selected");
    if (!line) return;
    const list = line.closest(".scrolls");
    const top = line.getBoundingClientRect().top - list.getBoundingClientRect().top;
    line.classList.add("selected");
    makeTabStop(line.querySelector("button"));
    if (top < 0 || top > list.clientHeight - line.clientHeight) list.scrollTop += top - list.clientHeight / 2;
  });

  const [tableDiffers, callsDiffer] = [watcher(), watcher()];
  return {
    show() {
      const { graph, search } = report;
      const row = rowInView(report);
      const isTooFarDown = row && !drawn.has(row) && search.functions[row.fn.id];
      if (tableDiffers(graph, search, address.get("sort-functions")) || isTooFarDown) fillTable(graph, search);
      markFor(drawn.get(row));
      byId("calls").hidden = !row;
      byId("no-calls").textContent = !row && report.selected ? whyNoRow(report) : "";
      if (row && callsDiffer(row, byId("calls").clientWidth)) showCalls(graph, row);
    },
  };
}
