/** Keeps a rig's pages as the rig is now: online or not, stopped or not, and what is calibrated. */

import { keepFresh } from "../site/fresh.js";

// A page with a result's plots is far larger to fetch.
keepFresh(document.querySelector("#summary") ? 10_000 : 3000);
