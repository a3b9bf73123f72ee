// A control with its label and hint.
import { h, newId } from "../lib/dom.js";

export function labelled(label, control, hint) {
  control.id ||= newId();
  const description = hint && h("p.hint", { id: newId() }, hint);
  if (description) control.setAttribute("aria-describedby", description.id);
  return h("div.field", h("label", { htmlFor: control.id }, label), control, description);
}

/** `choices` are pairs of a value and its words. */
export function select(choices, properties) {
  return h(
    "select",
    choices.map(([value, words]) => h("option", { value }, words)),
    properties,
  );
}
