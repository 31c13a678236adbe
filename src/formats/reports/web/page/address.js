// The page's whole state, which lives in its address. An absent value is "".

export class Address {
  /** @param {() => void} render */
  constructor(render) {
    this.render = render;
    this.lastKind = "";
    this.values = new URLSearchParams(location.hash.slice(1));
    for (const name of ["popstate", "pageshow"]) {
      addEventListener(name, () => {
        this.values = new URLSearchParams(location.hash.slice(1));
        this.lastKind = "";
        render();
      });
    }
  }

  /** @param {string} key */
  get(key) {
    return this.values.get(key) ?? "";
  }

  /**
   * Each change is a step for Back, but for a run of those of one kind, such as typing.
   * @param {Record<string, string | string[]>} changes @param {string} kind
   */
  go(changes, kind = "") {
    const before = String(this.values);
    for (const [key, value] of Object.entries(changes)) {
      this.values.delete(key);
      for (const one of [value].flat()) if (one) this.values.append(key, one);
    }
    this.values.sort();
    const isStep = !kind || kind !== this.lastKind;
    if (String(this.values) !== before) {
      history[isStep ? "pushState" : "replaceState"](null, "", `${location.href.split("#")[0]}#${this.values}`);
      this.lastKind = kind;
    }
    this.render();
  }
}
