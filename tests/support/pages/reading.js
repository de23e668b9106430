/** Evaluated in a page: what keeps a person from reading it, as a list of sentences. */
() => {
  const SLACK = 2;
  const found = new Set();
  const say = (fault, element, words) => {
    const place = [element.parentElement?.closest("[id], [class]"), element].filter(Boolean);
    const names = place.map((each) => each.localName + (each.id ? `#${each.id}` : each.classList[0] ? `.${each.classList[0]}` : ""));
    found.add(`${fault} in ${names.join(" ")}: "${words.trim().replace(/\s+/g, " ").slice(0, 50)}"`);
  };
  const range = document.createRange();
  const lines = (node, from = 0, to = node.length) => {
    range.setStart(node, from);
    range.setEnd(node, to);
    return [...range.getClientRects()].filter((box) => box.width > 0.5);
  };
  const wraps = (boxes) => boxes.some((box) => box.top > boxes[0].top + boxes[0].height / 2);

  /** Text may leave a frame that scrolls, or one that ends it with "…" and has all of it as a title. */
  function cutOff(element, boxes) {
    const [left, right] = [Math.min(...boxes.map((box) => box.left)), Math.max(...boxes.map((box) => box.right))];
    const middles = boxes.map((box) => box.top + box.height / 2);
    for (let frame = element; frame !== document.body; frame = frame.parentElement) {
      const style = getComputedStyle(frame);
      if (style.display === "inline" || style.display === "contents") continue;
      if (/auto|scroll/.test(style.overflowX + style.overflowY)) return false;
      const shortens = style.textOverflow === "ellipsis" || style.webkitLineClamp !== "none";
      if (shortens && (element.closest("[title]") || frame.querySelector("[title]"))) return false;
      const box = frame.getBoundingClientRect();
      const beside = left < box.left - SLACK || right > box.right + SLACK;
      const below = middles.some((middle) => middle < box.top || middle > box.bottom);
      if ((beside && style.overflowX !== "visible") || (below && style.overflowY !== "visible")) return true;
      if (beside && frame.matches("button, .button, .card, .badge, .notice, td, th, dd, dialog")) return true;
      if (style.position === "fixed") break;
    }
    return left + scrollX < -SLACK || right + scrollX > innerWidth + SLACK;
  }

  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const element = node.parentElement;
    if (!node.data.trim() || element.closest(".visually-hidden, .skip, svg, select, textarea, annotation")) continue;
    const boxes = element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) ? lines(node) : [];
    if (!boxes.length) continue;
    if (cutOff(element, boxes)) say("Cut off", element, node.data);
    if (!wraps(boxes) || element.closest(".address, pre")) continue;
    for (const word of node.data.matchAll(/[\p{L}\p{N}]{2,}/gu)) {
      if (wraps(lines(node, word.index, word.index + word[0].length))) say("Broken word", element, word[0]);
    }
    if (boxes.length > 6 && boxes.every((box) => box.width < 100)) say("Too narrow a column", element, node.data);
  }
  if (document.documentElement.scrollWidth > innerWidth) {
    const beyond = [...document.body.querySelectorAll("*")].filter(
      (each) => each.getBoundingClientRect().right > innerWidth && !each.parentElement.closest(".scroll"),
    );
    const widest = beyond.at(-1) ?? document.body;
    say("The page scrolls sideways", widest, widest.textContent);
  }
  return [...found];
};
