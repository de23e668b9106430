/** Keeps the list of people current, so that a sign-up appears by itself. */

import { keepFresh } from "../site/fresh.js";

keepFresh(10_000);
