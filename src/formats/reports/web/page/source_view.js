// The lines of one function, with their text where the page was asked to keep it.
import { functionActions, rowInView, whyNoRow } from "./actions.js";
import { byId, make, memo, refill, sentence, share } from "./dom.js";
import { describeFunction, fullName } from "./functions_view.js";
import { selecting } from "./report.js";
import { makeTable, rowButton } from "./table.js";
import { heaviestOf, weighLines } from "./weights.js";
/** @import { Graph } from "./frames.js" */
/** @import { Report } from "./report.js" */
/** @import { FunctionRow, LineRow } from "./weights.js" */

const CONTEXT_LINES = 3;
const LINE_COLUMNS = [{ title: "Own" }, { title: "Total" }, { title: "Line" }, { title: "Code, and what it calls most", isText: true }];

/** By line, each text that the inputs have for it. @param {[number, number, string][]} sources @param {number} file */
function textsOf(sources, file) {
  const texts = /** @type {Map<number, string[]>} */ (new Map());
  for (const [place, line, text] of sources) if (place === file) texts.set(line, [...(texts.get(line) ?? []), text]);
  return texts;
}

/** @param {Report} report @param {Graph} graph @param {LineRow[]} rows Of one file. @param {LineRow} hottest */
function fileListing({ data, address }, graph, rows, hottest) {
  const { file } = rows[0];
  const texts = textsOf(data.sources, file);
  const rowAt = new Map(rows.map((row) => [row.line, row]));
  const near = rows.flatMap(({ line }) => Array.from({ length: 2 * CONTEXT_LINES + 1 }, (_, i) => line + i - CONTEXT_LINES));
  const lines = [...new Set(near)].filter((line) => rowAt.has(line) || texts.has(line)).sort((a, b) => a - b);
  const draw = (/** @type {number} */ line) => {
    const row = rowAt.get(line);
    const [callee] = heaviestOf(row?.callees) ?? [];
    const code = make("td", { className: "text code" }, texts.get(line)?.[0] ?? "");
    if (callee) code.append(rowButton(`\u2192 ${fullName(callee)}`, () => address.go(selecting(callee))));
    const shares = row ? [share("td", row.own, graph), share("td", row.total, graph)] : [make("td"), make("td")];
    const className = `${row === hottest ? "selected" : ""} ${texts.size && line > lines[0] && !lines.includes(line - 1) ? "after-gap" : ""}`;
    return [make("tr", { className }, ...shares, make("td", { className: "faint" }, line ? String(line) : "?"), code)];
  };
  const name = data.files[file] ?? "No line";
  const differs = [...texts.values()].some((versions) => versions.length > 1);
  const table = makeTable({ name: `Lines of ${name}`, columns: LINE_COLUMNS, items: lines, draw, shown: lines.at(-1) }, address);
  return [make("h3", {}, name), ...(differs ? [sentence("The merged inputs have different versions of this file.")] : []), table];
}

/** @param {Report} report @param {Graph} graph @param {FunctionRow} row */
function listing(report, graph, row) {
  const lines = weighLines(graph, row.fn.name).sort((a, b) => b.own - a.own || b.total - a.total);
  const actions = make("div", { className: "actions" }, ...functionActions(report, row.fn, "source"));
  const heading = [make("h2", { className: "function" }, row.fn.name), make("p", { className: "faint" }, describeFunction(row, graph)), actions];
  if (!lines.some(({ line }) => line)) return [...heading, sentence("It has no source lines. Build with -g, and write archives with --lines.")];
  const files = [...new Set(lines.map(({ file }) => file))];
  const hint = report.data.sources.length ? [] : [make("p", { className: "faint" }, report.data.withSource ? "No source files were found; give --source-dir." : "To see the text too, write the page with --with-source.")];
  return [...heading, ...files.flatMap((file) => fileListing(report, graph, lines.filter((line) => line.file === file), lines[0])), ...hint];
}

/** @param {Report} report */
export function startSourceView(report) {
  const listFor = memo((/** @type {Graph} */ graph, /** @type {FunctionRow} */ row, /** @type {string} */ lack) => {
    refill(byId("source-view"), row ? listing(report, graph, row) : [sentence(lack)]);
    byId("source-view").querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  });
  return {
    show(row = rowInView(report)) {
      listFor(report.graph, row, row ? "" : whyNoRow(report));
    },
  };
}
