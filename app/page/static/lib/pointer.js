// A control that moves between a press and its release loses the click, so changes of layout wait for both.

const LONGEST_PRESS_MILLISECONDS = 2000;
let press;

addEventListener(
  "mousedown",
  (event) => {
    // The list that a select opens swallows the release.
    if (event.target.closest?.("select")) return;
    press = new Promise((resolve) => {
      addEventListener("mouseup", () => setTimeout(resolve), { once: true, capture: true });
      setTimeout(resolve, LONGEST_PRESS_MILLISECONDS);
    });
  },
  { capture: true },
);

export const afterClick = async () => press;
