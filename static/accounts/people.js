/** Keeps the list of people current, so that a sign-up appears by itself. */

import { find } from "../site/dom.js";
import { keepFresh } from "../site/fresh.js";

const refresh = keepFresh(10_000);
find("#invite").addEventListener("answered", refresh);
