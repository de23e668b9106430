/** A booking's own page. */

import { keepFresh } from "../site/fresh.js";
import { askForDates } from "./dates.js";
import { keepLengths } from "./length.js";
import { suggestNames } from "./names.js";

askForDates();
keepLengths();
suggestNames();
keepFresh(3000);
