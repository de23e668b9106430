/** Finding and making elements. Text is only ever added as text. */

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {new () => T} [_type] tells the checker what is there
 * @returns {T}
 */
export function find(selector, _type) {
  const found = document.querySelector(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return /** @type {T} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...(Node | string)} children
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (made);
}

/**
 * What Django's `json_script` put in the page.
 * @param {string} id
 * @returns {any}
 */
export function pageData(id) {
  return JSON.parse(find(`#${id}`).textContent);
}
