// The boxes that views are made of.
import { isPassing } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { afterClick } from "../lib/pointer.js";
import { failure } from "./notices.js";

export function card(heading, introduction, ...content) {
  return h(
    "section.card.stack",
    h("header", h("h2", heading), introduction && h("p.quiet", introduction)),
    content,
  );
}

export function folded(summary, ...content) {
  return h("details", h("summary", summary), h("div.stack", content));
}

/** Gives a function that fills `element` with what `build(signal)` makes. Only the latest call counts. */
export function refiller(element, viewSignal, settings) {
  let latest;
  return async function refill(build) {
    latest?.abort();
    latest = new AbortController();
    const signal = AbortSignal.any([latest.signal, viewSignal]);
    element.ariaBusy = true;
    const retry = h("div", h("button.small", { type: "button", onclick: () => refill(build) }, "Try again"));
    const content = await build(signal).catch((error) => failure(error, settings, isPassing(error) && retry));
    await afterClick();
    if (signal.aborted) return;
    redraw(element, content);
    element.ariaBusy = false;
  };
}
