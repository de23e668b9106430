/** `<local-time start [end]>` shows a time or a span on the viewer's clock. The server's words stay in it. */

import { VIEWER_ZONE, dayWords, spanWords, timeWords } from "./clocks.js";

customElements.define(
  "local-time",
  class extends HTMLElement {
    connectedCallback() {
      const [start, end] = [this.getAttribute("start") ?? "", this.getAttribute("end")];
      const words = end ? spanWords({ start, end }) : `${dayWords(start)}, ${timeWords(start)} (${VIEWER_ZONE})`;
      (this.shadowRoot ?? this.attachShadow({ mode: "open" })).textContent = words;
    }
  },
);
