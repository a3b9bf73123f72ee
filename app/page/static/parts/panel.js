// The boxes that views are made of.
import { fill, h } from "../lib/dom.js";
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

export function statistic(label, value, ...explanation) {
  return h("div.card.statistic", h("h2", label), h("p.value", value), explanation);
}

/** Gives a function that fills `element` with what `build(signal)` makes. Only the latest call counts. */
export function refiller(element, viewSignal, onError = failure) {
  let latest;
  return async (build) => {
    latest?.abort();
    latest = new AbortController();
    const signal = AbortSignal.any([latest.signal, viewSignal]);
    element.ariaBusy = true;
    const content = await build(signal).catch(onError);
    if (signal.aborted) return;
    const focused = element.contains(document.activeElement) && document.activeElement.id;
    fill(element, content);
    element.ariaBusy = false;
    if (focused !== false)
      (document.getElementById(focused) ?? Object.assign(element, { tabIndex: -1 })).focus();
  };
}
