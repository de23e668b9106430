import { keepFresh } from "../report/fresh.js";

keepFresh(1500);
