// The page's flame graph, with the way through its matches.
import { functionActions } from "./actions.js";
import { byId, make, memo, refill, watcher } from "./dom.js";
import { FLAME_KEYS, Flame } from "./flame.js";
import { byName } from "./frames.js";
import { selecting } from "./report.js";
import { markedWeights } from "./search.js";
import { cssColour } from "./text.js";
/** @import { Frame, Graph } from "./frames.js" */
/** @import { Report } from "./report.js" */
/** @import { Search } from "./search.js" */

/** A match is shown at least this wide, as a part of the page. */
const LEAST_MATCH = 0.04;

/** The outermost frames that match, the heaviest first, each found when it is wanted. @param {Graph} graph @param {Search} search */
function findMatches(graph, search) {
  const matched = markedWeights(graph.tree, graph.total, search.labels);
  const pending = [{ frame: graph.root, weight: matched[0] }];
  const found = /** @type {Frame[]} */ ([]);
  return (/** @type {number} */ count) => {
    while (found.length < count && pending.length) {
      const { frame } = pending.pop();
      if (search.labels[frame.label.id]) {
        found.push(frame);
        continue;
      }
      const leading = frame.children.map((child) => ({ frame: child, weight: child.sum(matched) })).filter(({ weight }) => weight);
      for (const next of leading.sort((a, b) => byName(b.frame, a.frame))) pending.push(next);
      pending.sort((a, b) => a.weight - b.weight);
    }
    return found;
  };
}

/** @param {Report} report */
export function startFlameView(report) {
  const { address } = report;
  const [status, canvas] = [byId("status"), byId("canvas")];
  let zoomed = /** @type {Frame} */ (null);
  const matchesFor = memo(findMatches);
  const say = (/** @type {string} */ text) => (status.textContent = status.title = text);
  const showActions = (/** @type {Frame} */ { label: { fn } }) => refill(byId("frame-actions"), fn ? functionActions(report, fn, "flame") : []);
  const sayChosen = ({ frame } = flame.chosen) => say(frame.parent ? report.graph.describeFrame(frame) : FLAME_KEYS);
  const flame = new Flame(byId("flame"), {
    width: () => canvas.getBoundingClientRect().width,
    setHeight: (height) => canvas.setAttribute("height", String(height)),
    point(frame, byKey) {
      if (byKey) address.go({ frame: frame.key, zoom: zoomed.key, match: "", ...selecting(frame.label.fn) }, "keys");
      status.ariaLive = byKey ? "polite" : "off";
      if (frame) say(report.graph.describeFrame(frame));
      else sayChosen();
    },
    pick: (frame) => address.go({ zoom: frame.key, frame: "", match: "", ...selecting(frame.label.fn) }),
  });
  canvas.addEventListener("keydown", (event) => flame.takeKey(event));
  for (const { text, colour } of report.data.legend) {
    const key = byId("legend").appendChild(make("span", { className: "key" }, text));
    key.style.setProperty("--colour", cssColour(colour));
  }

  const [pictureDiffers, choiceDiffers] = [watcher(), watcher()];
  return {
    takeKey: (/** @type {KeyboardEvent} */ event) => flame.takeKey(event),
    /** @param {number} step */
    goToMatch(step) {
      const wanted = Math.max(1, (parseInt(address.get("match")) || 0) + step);
      const found = matchesFor(report.graph, report.search)(wanted);
      const number = wanted <= found.length ? wanted : 1;
      if (found.length) address.go({ match: String(number), frame: "", ...selecting(found[number - 1].label.fn) }, "match");
    },
    show() {
      const { graph, search } = report;
      const number = search.query ? parseInt(address.get("match")) : 0;
      const match = number > 0 ? matchesFor(graph, search)(number)[number - 1] : undefined;
      const isWideIn = (/** @type {Frame} */ frame) => match.weight >= LEAST_MATCH * frame.weight;
      zoomed = match ? [graph.root, ...match.path].find(isWideIn) : graph.root.follow(address.get("zoom"));
      if (pictureDiffers(zoomed, search, canvas.getBoundingClientRect().width)) flame.draw(graph, zoomed, search);
      flame.choose(zoomed);
      flame.choose(match ?? graph.root.follow(address.get("frame") || zoomed.key));
      showActions(flame.chosen.frame);
      sayChosen();
      if (choiceDiffers(flame.chosen.frame.key) && flame.chosen.frame.parent) flame.cursor.scrollIntoView({ block: "nearest" });
    },
  };
}
