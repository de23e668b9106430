/** `<local-time start end>` shows a span on the viewer's clock. The server's words stay in it untouched. */

import { spanWords } from "./clocks.js";

customElements.define(
  "local-time",
  class extends HTMLElement {
    connectedCallback() {
      const span = { start: this.getAttribute("start") ?? "", end: this.getAttribute("end") ?? "" };
      (this.shadowRoot ?? this.attachShadow({ mode: "open" })).textContent = spanWords(span);
    }
  },
);
