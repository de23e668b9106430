import { keepFresh } from "../report/fresh.js";

keepFresh(2000);
