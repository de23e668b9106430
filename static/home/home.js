/** Keeps the rigs' state, the bookings and the runs current. */

import { keepFresh } from "../report/fresh.js";

keepFresh(3000);
