/** Keeps the lists of bookings, requests and wait lists current. */

import { keepFresh } from "../site/fresh.js";
import { askForDates } from "./dates.js";

askForDates();
keepFresh(15_000);
