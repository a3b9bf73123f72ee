// Controls for fields, and the way from a message that names a field to its control.
import { fill, h, newId } from "../lib/dom.js";
import { labelled, select } from "../parts/labelled.js";
import { folded } from "../parts/panel.js";

// Fields that are also everyday words count as named only as `field=` or after a verb such as "set".
const names = (message, field) =>
  new RegExp(
    field.includes("_") ? `\\b${field}\\b` : `(^|\\s)${field}=|\\b(set|add|in) ${field}\\b`,
    "i",
  ).test(message);

export class Settings {
  #boxes = new Map();
  #folds = [];

  constructor(draft, onChange) {
    this.draft = draft;
    this.onChange = onChange;
  }

  grid(fields) {
    const boxes = Object.entries(fields).map(([field, about]) => {
      this.#boxes.set(field, { about, box: h("div.setting") });
      return this.#draw(field);
    });
    return h("div.settings", boxes);
  }

  /** The summary counts what is set inside, so that nothing applies unseen. */
  fold(summary, fields, ...above) {
    const count = h("span.badge");
    this.#folds.push({ fields, count });
    this.#count();
    return folded([summary, " ", count], above, this.grid(fields));
  }

  /** After the values or the files were changed from outside. */
  redraw() {
    for (const field of this.#boxes.keys()) this.#draw(field);
    this.#count();
  }

  reveal(field) {
    const { box } = this.#boxes.get(field);
    box.closest("details")?.setAttribute("open", "");
    box.querySelector("input, select").focus();
  }

  /** Sets fields to values, which may be lists. */
  apply(fields) {
    for (const [field, value] of Object.entries(fields)) this.draft.values[field] = [value].flat().map(String);
    this.redraw();
    this.onChange();
  }

  /** A button for each way out that the service has tried, or else for the fields that it names. */
  remedies({ message, suggestions = [] }) {
    if (!suggestions.length) return this.shortcuts(message);
    const buttons = suggestions.map(({ label, fields }) =>
      h("li", h("button.suggestion", { onclick: () => this.apply(fields) }, label)),
    );
    return [h("ul.suggestions", buttons), this.shortcuts(message)];
  }

  /** A button for each field that the message names. */
  shortcuts(message) {
    const buttons = [...this.#boxes]
      .filter(([field]) => names(message, field))
      .map(([field, { about }]) =>
        h("button.small", { onclick: () => this.reveal(field) }, `${about.label}…`),
      );
    return buttons.length > 0 && h("div.row", buttons);
  }

  #count() {
    for (const { fields, count } of this.#folds) {
      const set = Object.keys(fields).filter((field) => this.draft.given(field).length).length;
      fill(count, set > 0 && `${set} set`);
    }
  }

  #draw(field) {
    const { about, box } = this.#boxes.get(field);
    const headings = about.columns ? this.draft.headingsOf(about.columns) : [];
    const suggestions = h(
      "datalist",
      { id: newId() },
      headings.map((value) => h("option", { value })),
    );
    const onchange = () => {
      this.draft.values[field] = [...box.querySelectorAll("input, select")].map(({ value }) => value.trim());
      this.#count();
      this.onChange(field);
    };
    const control = (value = "") => {
      if (about.choices) return select(about.choices, { value, onchange });
      const input = h("input", {
        value,
        onchange,
        placeholder: about.placeholder ?? "",
        autocomplete: "off",
      });
      if (about.number) input.inputMode = "decimal";
      if (headings.length) input.setAttribute("list", suggestions.id);
      return input;
    };
    const further = (value) => Object.assign(control(value), { ariaLabel: `${about.label}, another` });
    const [value, ...others] = this.draft.values[field] ?? [];
    const first = control(value);
    const line = h("div.values");
    const addAnother = () => line.appendChild(further()).focus();
    // The field's own name is shown because the service's messages use it.
    fill(
      box,
      labelled([about.label, " ", h("code", { ariaHidden: true }, field)], first, about.hint),
      suggestions,
    );
    first.replaceWith(line);
    fill(
      line,
      first,
      about.repeats &&
        h(
          "button",
          { ariaLabel: `Add another: ${about.label}`, title: "Add another", onclick: addAnother },
          "+",
        ),
      others.map(further),
    );
    return box;
  }
}
