/** A booking's own page. */

import { keepFresh } from "../site/fresh.js";
import { askForDates } from "./dates.js";
import { suggestNames } from "./names.js";

askForDates();
suggestNames();
keepFresh(3000);
