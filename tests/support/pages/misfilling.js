/** Evaluated in a page: sends each form with texts too long and numbers too large, and gives the refusals shown. */
async () => {
  const refusals = [];
  const sent = new Set();
  for (const form of document.querySelectorAll("form")) {
    const submitter = form.dataset.call ? null : form.querySelector("button[data-call]:not([data-body])");
    const call = (submitter ?? form).dataset.call?.replace(/\d+/g, "");
    const fields = [...form.elements].filter((field) => /^text/.test(field.type) && field.name && !field.readOnly);
    // A part that is kept fresh may have been drawn anew, and its old form would never be answered.
    if (!form.isConnected || !call || sent.has(call) || !fields.length || form.dataset.body) continue;
    sent.add(call);
    for (const field of fields.filter((each) => !("json" in each.dataset))) {
      field.removeAttribute("max");
      field.value = "number" in field.dataset ? "1e12" : "x".repeat(60_000);
    }
    for (const each of [form, submitter]) each?.removeAttribute("data-ask");
    const refused = new Promise((done) => form.addEventListener("refused", done, { once: true }));
    form.dispatchEvent(new SubmitEvent("submit", { bubbles: true, cancelable: true, submitter }));
    const { detail } = await refused;
    const shown = form.querySelector(".refusal")?.textContent ?? detail.message;
    refusals.push({ call, shown: shown.replace(/x{20,}/g, "x…"), fields: detail.body?.fields?.length ?? 0 });
    for (const field of fields) field.value = "";
  }
  return refusals;
};
