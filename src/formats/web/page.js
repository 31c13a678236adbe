// The views of the one-file report.
{
  const ROWS_AT_ONCE = 200;
  const byId = (/** @type {string} */ id) => document.getElementById(id);
  const data = JSON.parse(byId("data").textContent);
  const { names } = data;
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  let event = data.events[0];

  /** Strings among the children become text nodes. */
  const make = (/** @type {string} */ tag, /** @type {object} */ properties = {}, /** @type {(Node | string)[]} */ ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  /** @template T @param {number[]} flat @param {number} size @param {(...fields: number[]) => T} build */
  const records = (flat, size, build) => Array.from({ length: flat.length / size }, (_, i) => build(...flat.slice(i * size, (i + 1) * size)));

  const wholeWeight = () => event.flame.frames[3];

  const share = (/** @type {string} */ tag, /** @type {number} */ weight) => {
    const text = percent(weight, wholeWeight());
    const cell = make(tag, { className: "share", title: amount(weight, event.flame.unit) }, text);
    cell.style.setProperty("--share", text);
    return cell;
  };

  /** Appends the first items, and a button for more. @template T @param {T[]} items @param {(item: T) => Node[]} draw */
  const appendSome = (/** @type {Element} */ list, /** @type {Element} */ holder, items, draw, first = 0) => {
    const end = first + ROWS_AT_ONCE;
    list.append(...items.slice(first, end).flatMap(draw));
    if (end >= items.length) return;
    const more = holder.appendChild(make("button", { className: "more" }, `${amount(items.length - end, "")} more`));
    more.onclick = () => {
      more.remove();
      appendSome(list, holder, items, draw, end);
    };
  };

  /**
   * @template T
   * @param {{title: string, group?: string, isText?: boolean, key?: (item: T) => number | string}[]} columns
   * @param {T[]} items
   * @param {(item: T) => Node[]} draw
   */
  const table = (columns, items, draw) => {
    const head = make("thead");
    const body = make("tbody");
    const whole = make("table", {}, head, body);
    const holder = make("div");
    const fill = () => {
      body.replaceChildren();
      while (whole.nextSibling) whole.nextSibling.remove();
      appendSome(body, holder, items, draw);
    };
    if (columns.some((column) => column.group)) {
      const groups = head.insertRow();
      columns.forEach(({ group }, i) => {
        if (group && group === columns[i - 1]?.group) groups.lastChild.colSpan++;
        else groups.append(group ? make("th", { className: "group" }, group) : make("td"));
      });
    }
    const titles = head.insertRow();
    for (const { title, isText, key } of columns) {
      const cell = titles.appendChild(make("th", { className: isText ? "text" : "" }, key ? make("button", {}, title) : title));
      if (!key) continue;
      cell.onclick = () => {
        const rising = cell.ariaSort ? cell.ariaSort === "descending" : Boolean(isText);
        for (const other of titles.cells) other.ariaSort = null;
        cell.ariaSort = rising ? "ascending" : "descending";
        items.sort((a, b) => (key(a) < key(b) ? -1 : Number(key(a) > key(b))) * (rising ? 1 : -1));
        fill();
      };
    }
    holder.append(whole);
    fill();
    return holder;
  };

  const flame = new Flame(byId("flame"), names, {
    width: () => byId("canvas").getBoundingClientRect().width,
    setHeight: (height) => byId("canvas").setAttribute("height", String(height)),
    say: (text) => (byId("status").textContent = byId("status").title = text),
  });

  const showFlame = () => {
    if (flame.data === event.flame) return flame.search(search.value);
    flame.query = search.value;
    flame.load(event.flame);
    const swatch = (colour, text) => make("span", {}, make("i", { style: `background: ${cssColour(colour)}` }), text);
    byId("legend").replaceChildren(...records(event.flame.legend, 2, swatch));
  };

  const functionName = (/** @type {any} */ item) => item.name + (item.inlined ? " (inlined)" : "");

  const functionCell = (/** @type {any} */ item) => make("td", { className: "text" }, make("button", { onclick: () => showCalls(item) }, functionName(item)));

  const showCalls = (/** @type {any} */ chosen) => {
    const list = (/** @type {string} */ title, /** @type {any[]} */ calls) => [
      make("h2", {}, title),
      calls.length
        ? table([{ title: "Share" }, { title: "Function", isText: true }], calls.sort((a, b) => b.weight - a.weight), ({ weight, other }) => [make("tr", {}, share("td", weight), functionCell(other))])
        : make("p", { className: "faint" }, "None"),
    ];
    const hadFocus = byId("calls").contains(document.activeElement);
    byId("calls").replaceChildren(make("h2", { tabIndex: -1 }, functionName(chosen)), ...list("Callers", chosen.callers), ...list("Callees", chosen.callees));
    if (hadFocus) byId("calls").querySelector("h2").focus();
  };

  const readFunctions = () => {
    const functions = records(event.functions, 5, (name, object, inlined, self, total) => ({ name: names[name], object: names[object], inlined, self, total, callers: [], callees: [] }));
    records(event.calls, 3, (caller, callee, weight) => {
      functions[caller].callees.push({ weight, other: functions[callee] });
      functions[callee].callers.push({ weight, other: functions[caller] });
    });
    return functions;
  };

  const showFunctions = () => {
    const matches = matcher(search.value);
    const functions = (event.functionList ??= readFunctions()).filter((item) => matches(item.name));
    const columns = [
      { title: "Self", key: (item) => item.self },
      { title: "Total", key: (item) => item.total },
      { title: "Function", isText: true, key: (item) => item.name },
      { title: "Object", isText: true, key: (item) => item.object },
    ];
    const draw = (item) => [make("tr", {}, share("td", item.self), share("td", item.total), functionCell(item), make("td", { className: "text faint" }, item.object))];
    const { droppedFunctions, droppedCalls } = event;
    const loss = droppedFunctions + droppedCalls ? `The lightest ${amount(droppedFunctions, "")} functions and ${amount(droppedCalls, "")} calls are left out; the totals include them.` : "";
    byId("functions").replaceChildren(make("p", { className: "faint" }, loss), table(columns, functions, draw));
    byId("functions").querySelector("th").ariaSort = "descending";
    byId("calls").replaceChildren();
    if (functions.length) showCalls(functions[0]);
  };

  /** @param {{path: string[], weight: number}[]} leaves */
  const appendLevel = (/** @type {Element} */ holder, leaves, /** @type {number} */ level) => {
    const groups = new Map();
    for (const leaf of leaves) {
      const name = leaf.path[level];
      const group = groups.get(name) ?? groups.set(name, { name, weight: 0, leaves: [] }).get(name);
      group.weight += leaf.weight;
      group.leaves.push(leaf);
    }
    const heaviestFirst = [...groups.values()].sort((a, b) => b.weight - a.weight);
    appendSome(holder, holder, heaviestFirst, (group) => {
      if (level === 2) return [make("div", {}, share("span", group.weight), group.name || "[others, too light to list]")];
      const details = make("details", {}, make("summary", {}, share("span", group.weight), group.name || "[unnamed]"));
      details.addEventListener("toggle", () => appendLevel(details, group.leaves, level + 1), { once: true });
      details.open = group === heaviestFirst[0];
      return [details];
    });
  };

  const showHierarchy = () => {
    const matches = matcher(search.value);
    const leaves = records(event.hierarchy, 4, (command, object, name, weight) => ({ path: [names[command], names[object], names[name]], weight }));
    byId("hierarchy-view").replaceChildren();
    appendLevel(byId("hierarchy-view"), leaves.filter((leaf) => leaf.path.some(matches)), 0);
  };

  /** A row keeps the remarks that follow it. Tables with headings have an order of their own. */
  const gridTable = (/** @type {any} */ grid) => {
    const matches = matcher(search.value);
    const columns = grid.columns.length ? grid.columns : [{ title: "", isText: true }, { title: "" }];
    const sorts = grid.columns.length && !grid.rows.some(([kind]) => kind === "heading");
    const items = [];
    for (const row of grid.rows) {
      if (row[0] === "remark" && items.length) items.at(-1).push(row);
      else items.push([row]);
    }
    const keyOf = ({ isText }, i) => ([row]) => (isText ? row[i + 1] : Number(row[i + 1]) || parseFloat(row[i + 1].replace("[", "")) || 0);
    const drawRow = ([kind, ...cells]) =>
      make("tr", { className: kind }, ...(kind === "remark" ? [make("td", { colSpan: columns.length }, cells[0])] : columns.map(({ isText }, i) => make("td", { className: isText ? "text" : "" }, cells[i] ?? ""))));
    const kept = items.filter(([row]) => row[0] === "heading" || row.slice(1).some(matches));
    return table(columns.map((column, i) => ({ ...column, key: sorts ? keyOf(column, i) : undefined })), kept, (rows) => rows.map(drawRow));
  };

  const showTables = () => byId("tables-view").replaceChildren(...data.tables.flatMap((grid) => [make("h2", {}, grid.title), gridTable(grid)]));

  const views = [
    { id: "flame", title: "Flame graph", show: showFlame, exists: event },
    { id: "functions", title: "Functions", show: showFunctions, exists: event?.functions },
    { id: "hierarchy", title: "Hierarchy", show: showHierarchy, exists: event?.hierarchy },
    { id: "tables", title: data.tablesTitle, show: showTables, exists: data.tables.length },
  ].filter((view) => view.exists);
  let current = views[0];

  const show = (view = current) => {
    current = view;
    for (const other of views) {
      byId(`${other.id}-view`).hidden = other !== view;
      other.tab.ariaCurrent = String(other === view);
    }
    const samples = event?.samples ? `${amount(event.samples, "samples")}, ` : "";
    byId("totals").textContent = samples || event?.flame.unit ? `${samples}total ${amount(wholeWeight(), event.flame.unit)}` : "";
    view?.show();
  };

  views.forEach((view, i) => {
    view.tab = byId("tabs").appendChild(make("button", { id: `${view.id}-tab`, title: `Key: ${i + 1}`, onclick: () => show(view) }, view.title));
  });
  for (const id of ["verdict", "findings"]) Object.assign(byId(id), { textContent: data[id]?.trim(), hidden: !data[id] });
  document.title = data.verdict ?? document.title;
  byId("remarks").append(...data.remarks.map((text) => make("li", {}, text)));
  byId("event").append(...data.events.map(({ name }) => make("option", {}, name)));
  byId("event").onchange = () => {
    event = data.events[/** @type {HTMLSelectElement} */ (byId("event")).selectedIndex];
    show();
  };
  search.oninput = () => show();
  byId("canvas").addEventListener("keydown", (key) => flame.takeKey(key));
  addEventListener("resize", () => current?.id === "flame" && flame.draw());
  addEventListener("keydown", (key) => {
    if (key.target === search && key.key === "Enter") byId("canvas").focus();
    if (key.target === search || key.ctrlKey || key.metaKey || key.altKey) return;
    if (key.key === "/") {
      key.preventDefault();
      search.focus();
    } else if (views[Number(key.key) - 1]) {
      show(views[Number(key.key) - 1]);
      current.tab.focus();
    } else if (key.target === document.body && current?.id === "flame") {
      flame.takeKey(key);
    }
  });
  show();
}
