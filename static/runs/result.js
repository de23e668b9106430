import { drawSummary } from "../report/summary.js";
import { find, pageData } from "../site/dom.js";

const [box, summary] = [find("#summary"), pageData("summary-data")];
// A verdict above it has the warnings.
drawSummary(box, "judged" in box.dataset ? { ...summary, warnings: [] } : summary);
