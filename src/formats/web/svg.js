// The controls of a flame graph that is a document of its own.
{
  const TOP = 78;
  const MARGIN = 10;
  const SEARCH_WIDTH = 240;
  const picture = document.documentElement;
  const status = document.getElementById("status");
  const data = JSON.parse(document.getElementById("data").textContent);
  const box = picture.appendChild(svgElement("foreignObject", { y: 28, width: SEARCH_WIDTH, height: 28 }));
  const search = /** @type {HTMLInputElement} */ (box.appendChild(document.createElementNS("http://www.w3.org/1999/xhtml", "input")));
  Object.assign(search, { id: "search", type: "search", placeholder: "Search (/)", ariaLabel: "Search" });
  picture.setAttribute("width", "100%");

  const flame = new Flame(document.getElementById("flame"), data.names, {
    width() {
      const width = picture.getBoundingClientRect().width;
      box.setAttribute("x", String(width - SEARCH_WIDTH - MARGIN));
      return width - 2 * MARGIN;
    },
    setHeight: (height) => picture.setAttribute("height", String(Math.max(TOP + height + MARGIN, innerHeight + 1))),
    say: (text) => (status.textContent = text),
  });
  flame.load(data.flame);

  search.addEventListener("input", () => flame.search(search.value));
  addEventListener("resize", () => flame.draw());
  addEventListener("keydown", (event) => {
    if (event.target === search) {
      if (event.key === "Enter" || event.key === "Escape") setTimeout(() => search.blur());
    } else if (event.key === "/") {
      event.preventDefault();
      search.focus();
    } else {
      flame.takeKey(event);
    }
  });
}
