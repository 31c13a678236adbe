// Own time by command, object and function, as `--hierarchy` has it.
import { button, byId, make, memo, noResults, sentence, share } from "./dom.js";
import { selecting } from "./report.js";
import { appendSome } from "./table.js";
import { compare } from "./text.js";
/** @import { Graph } from "./frames.js" */
/** @import { Report } from "./report.js" */
/** @import { Search } from "./search.js" */
/** @import { Fn } from "./unpack.js" */

/** @typedef {{name: string, weight: number, fn?: Fn, parts: Map<string, Branch>}} Branch */

/** @param {Graph} graph @param {Search} search */
function weighBranches({ tree, self }, search) {
  const top = /** @type {Branch} */ ({ name: "", weight: 0, parts: new Map() });
  let command = "";
  for (let node = 1; node < tree.count; node++) {
    if (!tree.parents[node]) command = tree.sites[node].label.fn ? "" : tree.sites[node].label.text;
    const fn = self[node] ? tree.sites[node - tree.inlineDepths[node]].label.fn : null;
    if (!fn || !search.functions[fn.id]) continue;
    let branch = top;
    for (const name of [command || "[unnamed]", fn.object, fn.name]) {
      branch = branch.parts.get(name) ?? branch.parts.set(name, { name, weight: 0, fn, parts: new Map() }).get(name);
      branch.weight += self[node];
    }
  }
  return top;
}

/** @param {Report} report */
export function startHierarchyView(report) {
  const isOpen = /** @type {Map<string, boolean>} */ (new Map());

  /** @param {Element} holder @param {Branch} branch @param {string} path @param {Graph} graph */
  const appendParts = (holder, branch, path, graph) => {
    const parts = [...branch.parts.values()].sort((a, b) => b.weight - a.weight || compare(a.name, b.name));
    const draw = (/** @type {Branch} */ part) => {
      const select = () => report.address.go({ view: "functions", ...selecting(part.fn) });
      if (!part.parts.size) return [make("div", { className: "leaf" }, share("span", part.weight, graph), Object.assign(button(part.name, select, "name"), { tabIndex: part === parts[0] ? 0 : -1 }))];
      const key = `${path}\n${part.name}`;
      const details = make("details", { open: isOpen.get(key) ?? part === parts[0] }, make("summary", {}, share("span", part.weight, graph), part.name));
      const fill = () => details.open && details.children.length === 1 && appendParts(details, part, key, graph);
      details.ontoggle = () => isOpen.set(key, details.open) && fill();
      fill();
      return [details];
    };
    appendSome(holder, holder, parts, draw, 0, 30);
  };

  const fillFor = memo((/** @type {Graph} */ graph, /** @type {Search} */ search) => {
    const top = weighBranches(graph, search);
    byId("hierarchy-view").replaceChildren(top.parts.size ? "" : sentence(noResults(search.query && `${search.query} among the functions that have own time`)));
    appendParts(byId("hierarchy-view"), top, "", graph);
  });
  return { show: () => fillFor(report.graph, report.search) };
}
