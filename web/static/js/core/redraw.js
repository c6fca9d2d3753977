// The whole page is drawn from state, so whatever changes state asks for a redraw.

let draw = () => {};
let isQueued = false;

/** @param {() => void} painter */
export function drawWith(painter) {
  draw = painter;
  redraw();
}

export function redraw() {
  if (isQueued) return;
  isQueued = true;
  queueMicrotask(() => {
    isQueued = false;
    draw();
  });
}

/** Move the focus once the redraw that a click has asked for is done. @param {string} id */
export function focusSoon(id) {
  redraw();
  queueMicrotask(() => document.getElementById(id)?.focus());
}
