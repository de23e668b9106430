/** Keeps the list of people current, so that a sign-up appears by itself. */

import { keepFresh } from "../site/fresh.js";

document.getElementById("invite")?.addEventListener("answered", keepFresh(10_000));
