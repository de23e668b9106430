/**
 * Names a refused field as the screen does. A field is found by its `name`, or by `data-field` where the API calls it
 * otherwise. A list whose rows are `data-item`s has `data-field` or `data-list`, and a row is called as its `data-item` says.
 */

/** @typedef {{path: (string | number)[], subject: string, message: string}} Fault */

/** @param {Element} scope @param {string} name */
function named(scope, name) {
  const all = scope instanceof HTMLFormElement ? [...scope.elements] : [];
  const item = scope.closest("[data-item]");
  return [...all, ...scope.querySelectorAll("[name], [data-field], [data-list]")].find((field) => {
    const called = ["data-field", "data-list", "name"].map((key) => field.getAttribute(key)).find(Boolean);
    return (
      field.closest("[data-item]") === item &&
      !field.matches(':disabled, [type="hidden"]') &&
      `.${called?.replace(/\[.*/, "")}`.endsWith(`.${name}`)
    );
  });
}

/** A label's own words, without its field, hints or unit. @param {Element | null | undefined} label */
function wordsOf(label) {
  const first = [...(label?.childNodes ?? [])].find(
    (node) => node.textContent?.trim() && !/^(SELECT|TEXTAREA)$/.test(node.nodeName),
  );
  return first?.textContent?.trim().replace(/\s+/g, " ");
}

/** @param {Element} field */
function labelOf(field) {
  const oneOfSeveral = field.matches('[type="radio"], [name$="]"], [data-list], fieldset');
  const legend = oneOfSeveral && wordsOf(field.closest("fieldset")?.querySelector("legend"));
  return legend || wordsOf(/** @type {HTMLInputElement} */ (field).labels?.[0]) || field.ariaLabel;
}

/** @param {Fault} fault @param {Element} scope */
function locate({ path, subject }, scope) {
  const rows = [];
  let field;
  let name = subject;
  for (const step of path) {
    if (typeof step === "string") {
      const found = named(scope, step);
      if (found || !field) [field, name] = [found, step];
      continue;
    }
    /** @type {Element | undefined} */
    const row = field?.querySelectorAll(":scope > [data-item]")[step];
    if (!row) continue;
    rows.push(`${row.getAttribute("data-item") || "Row"} ${step + 1}`);
    [scope, field, name] = [row, undefined, ""];
  }
  if (!field && !rows.length) return { words: spoken(subject) };
  const label = (field && labelOf(field)) || spoken(name);
  return { field, words: [...rows, ...(label ? [`“${label}”`] : [])].join(", ") };
}

/** What is left to say of a field that is not on the screen: "x_um" becomes "x". @param {string} name */
function spoken(name) {
  const words = name.replaceAll(/_(um|mm|nm|ms|rad|mw)\b/g, "").replaceAll("_", " ");
  return words.length > 1 ? words.charAt(0).toUpperCase() + words.slice(1) : words;
}

/**
 * @param {Fault[]} faults
 * @param {Element} [scope] where the fields are
 * @returns {{message: string, fields: Element[]}}
 */
export function labelled(faults, scope) {
  const found = faults.map((fault) => {
    const { field, words } = scope ? locate(fault, scope) : { field: undefined, words: spoken(fault.subject) };
    return { field, message: words + fault.message.slice(fault.subject.length) };
  });
  return { message: found.map(({ message }) => message).join(" "), fields: found.flatMap(({ field }) => field ?? []) };
}
