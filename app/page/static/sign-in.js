// Asks for the key, at whichever address it was needed.
import { h } from "./lib/dom.js";
import { discardKey, storeKey, storedKey } from "./lib/key.js";
import { labelled } from "./parts/labelled.js";
import { failure } from "./parts/notices.js";

export function signInView({ reload }) {
  const refused = storedKey();
  discardKey();
  // The box has no name, so that no form could ever put it into an address.
  const key = h("input", {
    type: "password",
    required: true,
    autofocus: true,
    autocomplete: "current-password",
    pattern: "\\s*[!-~]+\\s*",
    title: "A key has only plain letters, digits and signs, and no spaces.",
  });
  const remember = h("input", { type: "checkbox" });
  const onsubmit = (event) => {
    event.preventDefault();
    storeKey(key.value.trim(), remember.checked);
    reload();
  };
  return h(
    "form.card.narrow.stack",
    { onsubmit },
    h("h1", "Enter your key"),
    h(
      "p.quiet",
      "This service is shared, and a key keeps your jobs yours. Whoever runs it can give you one.",
    ),
    refused && failure(new Error("That key is unknown or was revoked.")),
    labelled("Key", key),
    h("label.tick", remember, "Remember it on this device"),
    h("button.primary", "Continue"),
  );
}
