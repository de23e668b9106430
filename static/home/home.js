/** Keeps every part of the home page current. */

import { keepFresh } from "../site/fresh.js";

keepFresh(3000);
