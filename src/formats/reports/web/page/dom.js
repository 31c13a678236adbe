// Making elements. Strings become text nodes, so names stay text.
import { amount, percent } from "./text.js";
/** @import { Graph } from "./frames.js" */

/** @param {string} id */
export const byId = (id) => document.getElementById(id);
/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Partial<HTMLElementTagNameMap[K]>} properties @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return /** @type {HTMLElementTagNameMap[K]} */ (element);
}

/** @param {string} text @param {() => void} onclick @param {string} className */
export const button = (text, onclick, className = "action") => make("button", { className, title: text, onclick }, text);

/** Hides the element if there is none. @param {string} id @param {string | undefined} text */
export const showText = (id, text) => Object.assign(byId(id), { textContent: text?.trim(), hidden: !text?.trim() });

/** @param {string} query */
export const noResults = (query) => (query ? `No results for ${query}` : "Every function is hidden.");

/** Its last part, in brackets, tells a thread from its namesakes, so that is never cut off. @param {string} name */
export const threadParts = (name) => name.split(/(?= \(-?\d+\)$)/).map((part) => make("span", {}, part));

/** @param {string} text */
export const sentence = (text) => make("p", { className: "sentence" }, text);

/** A percentage with its bar. @param {"td" | "span"} tag @param {number} weight @param {Graph} graph */
export function share(tag, weight, graph) {
  const text = percent(weight, graph.whole);
  const cell = make(tag, { className: weight ? "share" : "share faint", title: amount(weight, graph.event) }, text);
  cell.style.setProperty("--share", text);
  return cell;
}

/** Returns what says whether its arguments differ from those of its last call. */
export function watcher() {
  let last = /** @type {unknown[]} */ (null);
  return (/** @type {unknown[]} */ ...inputs) => {
    const differs = !last || inputs.some((input, i) => input !== last[i]);
    last = inputs;
    return differs;
  };
}

/**
 * Repeats its last result for as long as its arguments are the same.
 * @template {unknown[]} A @template R @param {(...inputs: A) => R} work @returns {(...inputs: A) => R}
 */
export function memo(work) {
  const differs = watcher();
  let result = /** @type {R} */ (null);
  return (...inputs) => (differs(...inputs) ? (result = work(...inputs)) : result);
}

/** Replaces the children, and gives the focus to the one that takes the place of any that had it. @param {Element} holder @param {(Node | string)[]} children */
export function refill(holder, children) {
  const place = [...holder.querySelectorAll("button")].indexOf(/** @type {HTMLButtonElement} */ (document.activeElement));
  holder.replaceChildren(...children);
  if (place >= 0) (holder.querySelectorAll("button")[place] ?? document.querySelector("main")).focus({ preventScroll: true });
}
