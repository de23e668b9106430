/** The form of an assignment, whose parts, criteria and questions are lists that grow. */

import { api } from "../site/api.js";
import { showError } from "../site/refusal.js";
import { find, pageData } from "../site/dom.js";
import { fill, read } from "../site/fields.js";
import { hooks } from "../site/forms.js";

const { draft, blanks } = pageData("assignment-data");
const form = find("#assignment", HTMLFormElement);
/** What each item held when it was drawn, for the values that have no field. @type {WeakMap<Element, object>} */
const originals = new WeakMap();

/** @param {Element} scope */
function listsOf(scope) {
  const lists = [...scope.querySelectorAll("ol")].filter((list) => list.dataset.list);
  return lists.filter((list) => list.closest("[data-item], form") === scope);
}

/** @param {HTMLElement} list @param {object} values */
function append(list, values) {
  const template = find(`#blank-${list.dataset.list}`, HTMLTemplateElement);
  list.append(template.content.cloneNode(true));
  draw(/** @type {Element} */ (list.lastElementChild), values);
}

/** @param {Element} scope @param {Record<string, any>} values */
function draw(scope, values) {
  originals.set(scope, values);
  fill(scope, values);
  offerForFigure(scope);
  for (const list of listsOf(scope)) for (const item of values[list.dataset.list ?? ""]) append(list, item);
}

/** A criterion asks for a spot or for planes only if its figure is measured in that way. @param {Element} item */
function offerForFigure(item) {
  const figure = item.querySelector(":scope > label > [name=figure] > :checked");
  if (!(figure instanceof HTMLElement)) return;
  for (const field of item.querySelectorAll("input")) {
    if (!["spot", "planes"].includes(field.name) || !field.parentElement) continue;
    field.parentElement.hidden = !figure.dataset.takes?.includes(field.name);
    if (field.parentElement.hidden) field.value = "";
  }
}

/** @param {Element} scope @returns {Promise<object>} */
async function gather(scope) {
  const { starterDesign, solutionDesign, ...fields } = read(scope);
  /** @type {Record<string, any>} */
  const values = { ...originals.get(scope), ...fields };
  if (starterDesign) values.starter = (await api("GET", `designs/${starterDesign}`)).target;
  if (solutionDesign) {
    const { target } = await api("GET", `designs/${solutionDesign}`);
    values.solution = { target, method: values.methods[0], feedback: values.feedback };
  }
  for (const list of listsOf(scope))
    values[list.dataset.list ?? ""] = await Promise.all([...list.children].map(gather));
  return values;
}

form.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLButtonElement)) return;
  if ("remove" in target.dataset) target.closest("[data-item]")?.remove();
  if (!("add" in target.dataset)) return;
  const list = /** @type {HTMLElement} */ (target.previousElementSibling);
  append(list, blanks[list.dataset.list ?? ""]);
  list.lastElementChild?.querySelector("input, select, textarea")?.scrollIntoView({ block: "nearest" });
});

form.addEventListener("change", ({ target }) => {
  const item = target instanceof Element && target.closest("[data-item]");
  if (item) offerForFigure(item);
});

find("#show-handout").addEventListener("click", async () => {
  const shown = find("#handout-preview");
  try {
    const markdown = find("[name=handout]", HTMLTextAreaElement).value;
    // The server has taken out all that could run.
    shown.innerHTML = (await api("POST", `courses/${Number(shown.dataset.course)}/handout`, { markdown })).html;
  } catch (error) {
    showError(shown, error);
  }
});

draw(form, draft);
hooks.bodies.assignment = () => gather(form);

let edited = false;
form.addEventListener("input", () => (edited = true));
// A busy form is saving or deleting the assignment, and goes on to another page.
addEventListener("beforeunload", (event) => {
  if (edited && !document.querySelector("form[aria-busy]")) event.preventDefault();
});
