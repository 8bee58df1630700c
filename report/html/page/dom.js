// Builds elements. A string only ever becomes a text node, so the target's names cannot become markup.

/** @typedef {Node | string | null | false} Child */

/** @type {PageData} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
const allLoops = data.report.loops;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children)
    if (child) made.append(child);
  return made;
}

/** @param {string} id @returns {Node | null} */
function fromTemplate(id) {
  const template = document.getElementById(id);
  return template instanceof HTMLTemplateElement ? template.content.cloneNode(true) : null;
}

/** @param {number} number @returns {string} */
function exact(number) {
  return number.toLocaleString("en-US");
}

/** @param {number} number @param {string} noun @returns {string} */
function counted(number, noun) {
  return `${exact(number)} ${noun}${number === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

/** @param {string} target @param {...Child} children @returns {HTMLElement} */
function link(target, ...children) {
  return element("a", { href: `#${target}` }, ...children);
}

/** @param {string} text @returns {HTMLElement} */
function note(text) {
  return element("p", { className: "note" }, text);
}

/** @param {string} text @param {string} colour @returns {HTMLElement} */
function swatch(text, colour) {
  const box = element("i", {});
  box.style.background = colour;
  return element("span", { className: "swatch" }, box, text);
}

/**
 * Scrolls the box, and not the page.
 * @param {HTMLElement} box
 * @param {Element | null} row
 */
function reveal(box, row) {
  requestAnimationFrame(() => {
    if (!row?.isConnected) return;
    const offset = row.getBoundingClientRect().top - box.getBoundingClientRect().top;
    if (offset < 30 || offset > box.clientHeight - 30) box.scrollTop += offset - box.clientHeight / 4;
  });
}

/** @param {Child} text @param {boolean} checked @param {(checked: boolean) => void} change
 * @returns {HTMLElement} */
function checkbox(text, checked, change) {
  const box = element("input", { type: "checkbox", checked });
  box.onchange = () => change(box.checked);
  return element("label", {}, box, text);
}
