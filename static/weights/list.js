/** The list of weights follows its unfinished trainings. */

import { keepFresh } from "../site/fresh.js";

keepFresh(3000);
