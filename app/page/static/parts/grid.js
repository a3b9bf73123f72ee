// Coloured cells under named rows and columns, which zoom and scroll. Only the part in view is drawn.
import { h } from "../lib/dom.js";

const NAMED_FROM = 11;
const LARGEST = 32;
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Grid {
  #canvas = h("canvas");
  #extent = h("div", this.#canvas);
  #picture = null;
  /** A cell's side in pixels, or 0 to fit them all. */
  #wanted = 0;
  #pointed = null;
  element = h("div.grid", { tabIndex: 0, role: "application", ariaLabel: "Matrix of links" }, this.#extent);

  /** A cell is `{ row, column, kind, strength }`. */
  constructor({ rows, columns, cells, colourOf, onPoint, onPick, signal }) {
    Object.assign(this, { rows, columns, cells, colourOf, onPoint });
    const on = (type, listener) => this.element.addEventListener(type, listener, { passive: false });
    on("scroll", () => this.#draw());
    on("pointermove", (event) => this.#point(this.#cellAt(event)));
    on("click", (event) => this.#point(this.#cellAt(event)) && onPick(...this.#pointed));
    on("keydown", (event) => (event.key === "Enter" && this.#pointed ? onPick(...this.#pointed) : this.#step(event)));
    on("wheel", (event) => {
      // A pinch on a touchpad arrives so too.
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2, event.offsetX, event.offsetY);
    });
    const sizes = new ResizeObserver(() => this.#draw());
    sizes.observe(this.element);
    signal.addEventListener("abort", () => sizes.disconnect());
  }

  /** About a point of the view, which is its middle unless given. */
  zoom(factor, x = this.element.clientWidth / 2, y = this.element.clientHeight / 2) {
    const [before, { scrollLeft, scrollTop }] = [this.#layout(), this.element];
    const side = Math.min(before.side * factor, LARGEST);
    this.#wanted = side > this.#layout(0).side ? side : 0;
    this.#draw();
    const after = this.#layout();
    const kept = (scroll, at) => ((scroll + at - before.margin) / before.side) * after.side + after.margin - at;
    this.element.scrollTo(kept(scrollLeft, x), kept(scrollTop, y));
  }

  #layout(wanted = this.#wanted) {
    const { offsetWidth, offsetHeight } = this.element;
    const forNames = Math.min(180, offsetWidth / 3);
    const fitting = (margin) =>
      Math.min((offsetWidth - margin - 4) / this.columns.length, (offsetHeight - margin - 4) / this.rows.length, LARGEST);
    const side = wanted || (fitting(forNames) >= NAMED_FROM ? fitting(forNames) : Math.min(fitting(0), NAMED_FROM - 1));
    return { side, margin: side >= NAMED_FROM ? forNames : 0 };
  }

  #cellAt({ clientX, clientY }) {
    const [{ side, margin }, { left, top }] = [this.#layout(), this.#canvas.getBoundingClientRect()];
    const [x, y] = [clientX - left - margin, clientY - top - margin];
    const [row, column] = [(y + this.element.scrollTop) / side, (x + this.element.scrollLeft) / side].map(Math.floor);
    return x >= 0 && y >= 0 && row < this.rows.length && column < this.columns.length && [row, column];
  }

  #point(cell, byKey = false) {
    if (cell && String(cell) !== String(this.#pointed)) {
      this.#pointed = cell;
      this.onPoint(...cell, byKey);
      this.#draw();
    }
    return cell;
  }

  #step(event) {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    const moved = this.#pointed?.map((place, axis) => place + STEPS[event.key][axis]) ?? [0, 0];
    const [row, column] = [clamp(moved[0], 0, this.rows.length - 1), clamp(moved[1], 0, this.columns.length - 1)];
    const [{ side, margin }, view] = [this.#layout(), this.element];
    const inView = (scroll, place, length) => clamp(scroll, (place + 1) * side + margin - length, place * side);
    view.scrollTo(inView(view.scrollLeft, column, view.clientWidth), inView(view.scrollTop, row, view.clientHeight));
    this.#point([row, column], true);
  }

  /** One pixel for each cell. */
  #painted() {
    const picture = h("canvas", { width: this.columns.length, height: this.rows.length });
    const [pen, colours] = [picture.getContext("2d"), {}];
    for (const { row, column, kind, strength } of this.cells) {
      Object.assign(pen, { fillStyle: (colours[kind] ??= this.colourOf(kind)), globalAlpha: strength });
      pen.fillRect(column, row, 1, 1);
    }
    return picture;
  }

  #draw() {
    const { clientWidth: width, clientHeight: height, scrollLeft, scrollTop } = this.element;
    if (!width) return;
    const { side, margin } = this.#layout();
    const [across, down] = [this.columns, this.rows].map(({ length }) => length * side);
    const sized = (wide, high) => ({ width: `${wide}px`, height: `${high}px` });
    Object.assign(this.#extent.style, sized(margin + across, margin + down));
    const shown = [Math.min(width, margin + across), Math.min(height, margin + down)];
    Object.assign(this.#canvas.style, sized(...shown));
    [this.#canvas.width, this.#canvas.height] = shown.map((length) => length * devicePixelRatio);

    const pen = this.#canvas.getContext("2d");
    const { color, fontFamily } = getComputedStyle(this.element);
    const [left, top] = [margin - scrollLeft, margin - scrollTop];
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { imageSmoothingEnabled: false, fillStyle: color, strokeStyle: color, textBaseline: "middle" });
    pen.drawImage((this.#picture ??= this.#painted()), left, top, across, down);
    if (this.#pointed) {
      const [y, x] = [top + this.#pointed[0] * side, left + this.#pointed[1] * side];
      pen.strokeRect(x, y, side, side);
      pen.globalAlpha = 0.1;
      pen.fillRect(0, y, width, side);
      pen.fillRect(x, 0, side, height);
      pen.globalAlpha = 1;
    }
    if (!margin) return;
    pen.clearRect(0, 0, width, margin);
    pen.clearRect(0, 0, margin, height);
    pen.font = `${Math.min(13, side)}px ${fontFamily}`;
    const write = (names, start, length, x) => {
      for (const [place, name] of names.entries()) {
        const at = start + (place + 0.5) * side;
        if (at > margin && at < length) pen.fillText(shortened(name, margin / 6.5), x, at, margin - 8);
      }
    };
    pen.textAlign = "right";
    write(this.rows, top, height, margin - 5);
    pen.textAlign = "left";
    pen.rotate(-Math.PI / 2);
    write(this.columns, left, width, 5 - margin);
  }
}

/** Cut in the middle, since related species differ at the end. */
const shortened = (name, most) => (name.length > most ? `${name.slice(0, most / 2)}…${name.slice(1 - most / 2)}` : name);
