// The controls of a flame graph that is a document of its own.
import { FLAME_KEYS, Flame, svgElement } from "./flame.js";
import { wholeGraph } from "./frames.js";
import { SEARCH_HELP, Search } from "./search.js";
import { Tree } from "./tree.js";
import { readData, unpackTree } from "./unpack.js";

const TOP = 78;
const MARGIN = 10;
const SEARCH_WIDTH = 240;

function startPicture() {
  const picture = document.documentElement;
  const status = document.getElementById("status");
  const data = readData("data");
  const tree = new Tree(unpackTree(data));
  const graph = wholeGraph(tree, data.events[0], data.ramp);
  if (!graph.root.weight) return;

  const box = picture.appendChild(svgElement("foreignObject", { y: 28, width: SEARCH_WIDTH, height: 28 }));
  const input = /** @type {HTMLInputElement} */ (box.appendChild(document.createElementNS("http://www.w3.org/1999/xhtml", "input")));
  Object.assign(input, { id: "search", type: "search", placeholder: "Search (/)", title: SEARCH_HELP, ariaLabel: "Search" });
  picture.setAttribute("width", "100%");

  let zoomed = graph.root;
  let summary = "";
  const draw = () => {
    const search = new Search(tree.stacks, input.value);
    status.textContent = summary = input.value ? graph.describeSearch(search) : FLAME_KEYS;
    flame.draw(graph, zoomed, search);
  };
  const flame = new Flame(document.getElementById("flame"), {
    width() {
      const width = picture.getBoundingClientRect().width;
      box.setAttribute("x", String(width - SEARCH_WIDTH - MARGIN));
      return width - 2 * MARGIN;
    },
    setHeight: (height) => picture.setAttribute("height", String(Math.max(TOP + height + MARGIN, innerHeight + 1))),
    point: (frame) => (status.textContent = frame ? graph.describeFrame(frame) : summary),
    pick(frame) {
      zoomed = frame;
      draw();
    },
  });
  input.addEventListener("input", draw);
  addEventListener("resize", draw);
  addEventListener("keydown", (key) => {
    if (key.target === input) {
      if (key.key === "Enter" || key.key === "Escape") setTimeout(() => input.blur());
    } else if (key.key === "/") {
      key.preventDefault();
      input.focus();
    } else {
      flame.takeKey(key);
    }
  });
  draw();
}

startPicture();
