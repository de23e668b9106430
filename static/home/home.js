/** Keeps the rigs' state and the runs current. */

import { keepFresh } from "../report/fresh.js";

keepFresh(3000);
